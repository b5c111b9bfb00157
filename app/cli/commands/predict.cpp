#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/predictor.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {
namespace {

std::vector<std::string> input_names_of(const Predictor& predictor) {
  std::vector<std::string> names;
  for (const auto& input : predictor.inputs()) names.push_back(input.name);
  return names;
}

/// NAME=VALUE with the name in the artifact's own letter case, as a table's columns match too.
std::string respelled(std::string assignment, const std::vector<std::string>& names) {
  const auto typed = assignment.substr(0, assignment.rfind('='));
  if (std::find(names.begin(), names.end(), typed) != names.end()) return assignment;
  for (const auto& name : names)
    if (same_but_for_case(name, typed)) assignment.replace(0, name.size(), name);
  return assignment;
}

void write_predictions(const Predictor& predictor, std::span<const double> points, int threads,
                       TableWriter& csv) {
  const auto inputs = predictor.inputs().size(), outputs = predictor.outputs().size();
  std::vector<Verdict> verdicts(points.size() / inputs);
  std::vector<Estimate> estimates(verdicts.size() * outputs);
  predictor.predict(points, estimates, verdicts, threads);
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    for (const double value : points.subspan(row * inputs, inputs)) csv.number(value);
    for (const auto& estimate : std::span(estimates).subspan(row * outputs, outputs))
      csv.number(estimate.mean).number(estimate.sd).number(estimate.low).number(estimate.high);
    csv.text(to_string(verdicts[row].status)).text(predictor.reason(verdicts[row])).end_row();
  }
}

/// Works block by block, so that memory does not grow with the table.
void predict_table(const Predictor& predictor, const std::filesystem::path& file, int threads) {
  constexpr std::size_t block_rows = 16384;
  const auto names = input_names_of(predictor);
  TableReader table(file, names);
  TableWriter csv;
  std::vector<std::size_t> columns;
  for (const auto& name : names) {
    columns.push_back(table.column(name));
    csv.text(name);
  }
  for (const auto& output : predictor.outputs())
    for (const char* suffix : {"", "_sd", "_low", "_high"}) csv.text(output.name + suffix);
  csv.text("status").text("reason").end_row();

  std::vector<double> points;
  do {
    points.clear();
    while (points.size() < block_rows * columns.size() && table.next())
      for (const auto column : columns)
        points.push_back(
            table.try_number(column).value_or(std::numeric_limits<double>::quiet_NaN()));
    write_predictions(predictor, points, threads, csv);
    fmt::print("{}", csv.take());
  } while (!points.empty());
}

class Predict final : public Command {
 public:
  Usage usage() override {
    return {"predict",
            "Evaluate a surrogate, which refuses points outside its domain",
            {{"ARTIFACT", &artifact_, "A .fcast file, or NAME or NAME@VERSION in the store", true},
             set_option(assignments_),
             {"--table", &table_, "Predict every row of this table, and print CSV"},
             {"--gradient", &gradient_, "With --set, also give the slope by each input"},
             {"--threads", &threads_, "Threads for --table (default: one for each core)"},
             store_option(store_),
             json_option(json_)}};
  }

  Exit run() override {
    if (!table_.empty() && (!assignments_.empty() || gradient_))
      throw InputError({.key = "--table"},
                       "goes with neither --set nor --gradient. Leave one out.");
    Predictor predictor(load_artifact(resolve_artifact(artifact_, store_)));
    if (table_.empty()) return predict_point(predictor);
    predict_table(predictor, table_, threads_);
    return Exit::done;
  }

 private:
  [[nodiscard]] std::vector<double> assigned_point(const Predictor& predictor) const {
    const auto& inputs = predictor.inputs();
    const auto names = input_names_of(predictor);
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

  Exit predict_point(Predictor& predictor) const {
    const auto point = assigned_point(predictor);
    const auto& outputs = predictor.outputs();
    std::vector<Estimate> estimates(outputs.size());
    std::vector<double> slopes(outputs.size() * point.size());
    const auto verdict = predictor.predict(point, estimates);
    if (gradient_) predictor.gradient(point, slopes);
    const bool refused = verdict.status == Status::refused;

    Json result{{"status", to_string(verdict.status)},
                {"reason", predictor.reason(verdict)},
                {"fallback", verdict.fallback()},
                {"outputs", Json::object()}};
    std::string text;
    for (std::size_t i = 0; i < outputs.size() && !refused; ++i) {
      const auto& [mean, sd, low, high] = estimates[i];
      auto& entry = result["outputs"][outputs[i].name];
      entry = {{"mean", mean}, {"sd", sd}, {"low", low}, {"high", high}};
      text += fmt::format("{} = {} (sd {:.2g}; 95% interval {:.7g} to {:.7g})\n", outputs[i].name,
                          with_unit(mean, outputs[i].unit), sd, low, high);
      for (std::size_t k = 0; k < point.size() && gradient_; ++k) {
        const auto& input = predictor.inputs()[k].name;
        entry["gradient"][input] = slopes[i * point.size() + k];
        text += fmt::format("  slope by {}: {:.7g}\n", input, slopes[i * point.size() + k]);
      }
    }
    if (json_)
      print_json(result);
    else if (verdict.status == Status::ok)
      fmt::print("{}ok\n", text);
    else
      fmt::print("{}{}: {}. {}\n", text, to_string(verdict.status), predictor.reason(verdict),
                 verdict.fallback());
    return refused ? Exit::refused : Exit::done;
  }

  std::string artifact_;
  std::vector<std::string> assignments_;
  std::filesystem::path table_;
  std::filesystem::path store_;
  bool gradient_ = false;
  int threads_ = 0;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace fieldcast::cli
