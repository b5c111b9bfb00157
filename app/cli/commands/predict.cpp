#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

#include "app/cli/artifact_command.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/evaluator.hpp"

namespace fieldcast::cli {
namespace {

/// NAME=VALUE with the name in the artifact's own letter case, as a table's columns match too.
std::string respelled(std::string assignment, const std::vector<std::string>& names) {
  const auto typed = assignment.substr(0, assignment.rfind('='));
  if (std::ranges::count(names, typed) > 0) return assignment;
  for (const auto& name : names)
    if (same_but_for_case(name, typed)) assignment.replace(0, name.size(), name);
  return assignment;
}

void write_predictions(const Evaluator& evaluator, std::span<const double> points, double seconds,
                       int threads, TableWriter& csv) {
  const auto& model = evaluator.model();
  const auto inputs = model.inputs().size(), outputs = model.outputs().size();
  std::vector<Verdict> verdicts(points.size() / inputs);
  std::vector<Estimate> estimates(verdicts.size() * outputs);
  evaluator.predict(points, estimates, verdicts, seconds, threads);
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    for (const double value : points.subspan(row * inputs, inputs)) csv.number(value);
    for (const auto& estimate : std::span(estimates).subspan(row * outputs, outputs))
      csv.number(estimate.mean).number(estimate.sd).number(estimate.low).number(estimate.high);
    csv.text(to_string(verdicts[row].status)).text(model.reason(verdicts[row])).end_row();
  }
}

/// Works block by block, so that memory does not grow with the table.
void predict_table(const Evaluator& evaluator, const std::filesystem::path& file, double seconds,
                   int threads) {
  const auto& model = evaluator.model();
  if (model.inputs().empty())
    throw InputError({.key = "--table"}, "The model has no inputs. Leave the table out.");
  constexpr std::size_t block_rows = 16384;
  const auto names = names_of(model.inputs());
  TableReader table(file, names);
  TableWriter csv;
  std::vector<std::size_t> columns;
  for (const auto& name : names) {
    columns.push_back(table.column(name));
    csv.text(name);
  }
  for (const auto& output : model.outputs())
    for (const char* suffix : {"", "_sd", "_low", "_high"}) csv.text(output.name + suffix);
  csv.text("status").text("reason").end_row();

  std::set<std::size_t> columns_with_text;
  const auto value_in = [&](std::size_t column) {
    const auto value = table.try_number(column);
    if (!value && columns_with_text.insert(column).second)
      note(fmt::format("warning: {} Such rows are refused.", table.not_a_number(column).what()));
    return value.value_or(std::numeric_limits<double>::quiet_NaN());
  };
  std::vector<double> points;
  do {
    points.clear();
    while (points.size() < block_rows * columns.size() && table.next(TableReader::EmptyRows::keep))
      for (const auto column : columns) points.push_back(value_in(column));
    write_predictions(evaluator, points, seconds, threads, csv);
    fmt::print("{}", csv.take());
  } while (!points.empty());
}

class Predict final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"predict", "Predict an artifact's outputs at inputs within its validity domain",
            around({set_option(assignments_),
                    {"MORE", &more_assignments_, "Further values, as in --set a=1 b=2"},
                    {"--table", &table_, "Predict every row of this table, and print CSV"},
                    {"--gradient", &gradient_, "With --set, also give the slope by each input"},
                    {"--after", &after_,
                     "For a model with a state: the seconds to hold the inputs for"},
                    {"--threads", &threads_, "Threads for --table (default: one for each core)"}})};
  }

  Exit run() override {
    assignments_.insert(assignments_.end(), more_assignments_.begin(), more_assignments_.end());
    if (!table_.empty() && (!assignments_.empty() || gradient_))
      throw InputError({.key = "--table"},
                       "goes with neither --set nor --gradient. Leave one out.");
    const auto artifact = load();
    Evaluator evaluator(artifact);
    mesh_ = artifact.manifest.mesh_study();
    if (mesh_ == MeshStudy::not_studied && !json_)
      note(
          "The mesh of this artifact was not studied, so its intervals leave out the mesh's "
          "error.");
    if (gradient_ && evaluator.surrogate() == nullptr)
      throw InputError({.key = "--gradient"}, "Only a surrogate gives slopes. Leave it out.");
    if (!after_ && !evaluator.model().initial_state().empty())
      note("The model answers in its initial state. For a later one, use --after or `simulate`.");
    check_step_length(after_.value_or(0));
    if (table_.empty()) return predict_point(evaluator);
    predict_table(evaluator, table_, after_.value_or(0), threads_);
    return Exit::done;
  }

 private:
  [[nodiscard]] std::vector<double> assigned_point(const Stepper& model) const {
    const auto& inputs = model.inputs();
    const auto names = names_of(model.inputs());
    auto assignments = assignments_;
    for (auto& assignment : assignments) assignment = respelled(assignment, names);
    const auto assigned = assigned_values(assignments, names);
    std::vector<double> point;
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      point.push_back(assigned[i].value_or(inputs[i].low));
      if (!assigned[i] && inputs[i].low < inputs[i].high)
        missing.push_back(fmt::format("--set {}={:g}", inputs[i].name, inputs[i].nominal));
    }
    if (!missing.empty())
      throw InputError({}, "Every input needs a value. For the nominal ones, add: {}",
                       fmt::join(missing, " "));
    return point;
  }

  Exit predict_point(Evaluator& evaluator) const {
    const auto& model = evaluator.model();
    const auto point = assigned_point(model);
    const auto& outputs = model.outputs();
    std::vector<Estimate> estimates(outputs.size());
    std::vector<double> slopes(outputs.size() * point.size());
    const auto verdict = evaluator.predict(point, estimates, after_.value_or(0));
    if (gradient_) Predictor(*evaluator.surrogate()).gradient(point, slopes);
    const bool refused = verdict.status == Status::refused;

    Json result{{"status", to_string(verdict.status)},
                {"reason", model.reason(verdict)},
                {"fallback", verdict.fallback()},
                {"mesh_error", to_string(mesh_)},
                {"outputs", Json::object()}};
    std::string text;
    for (std::size_t i = 0; i < outputs.size() && !refused; ++i) {
      const auto& [mean, sd, low, high, model_sd, mesh_sd] = estimates[i];
      auto& entry = result["outputs"][outputs[i].name];
      entry = {{"mean", mean}, {"sd", sd}, {"low", low}, {"high", high}};
      entry["parts"] = {{"model", model_sd}, {"mesh", mesh_sd}};
      text += fmt::format("{} = {} (sd {:.2g}; 95% interval {:.7g} to {:.7g})\n", outputs[i].name,
                          with_unit(mean, outputs[i].unit), sd, low, high);
      if (mesh_sd > 0)
        text += fmt::format("  of that sd: {:.2g} from the model, {:.2g} from its mesh\n", model_sd,
                            mesh_sd);
      for (std::size_t k = 0; k < point.size() && gradient_; ++k) {
        const auto& input = model.inputs()[k].name;
        entry["gradient"][input] = slopes[i * point.size() + k];
        text += fmt::format("  slope by {}: {:.7g}\n", input, slopes[i * point.size() + k]);
      }
    }
    if (json_)
      print_json(result);
    else if (verdict.status == Status::ok)
      fmt::print("{}ok\n", text);
    else
      fmt::print("{}{}: {}. {}\n", text, to_string(verdict.status), model.reason(verdict),
                 verdict.fallback());
    return refused ? Exit::refused : Exit::done;
  }

  std::vector<std::string> assignments_;
  std::vector<std::string> more_assignments_;
  std::filesystem::path table_;
  std::optional<double> after_;
  MeshStudy mesh_ = MeshStudy::no_mesh;
  bool gradient_ = false;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace fieldcast::cli
