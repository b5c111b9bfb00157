#include <cmath>

#include "app/cli/command.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/worker_pool.hpp"

namespace fieldcast::cli {
namespace {

void print_levels(const campaign::Convergence& study, std::span<const campaign::Level> levels,
                  int Fidelity::*axis, std::string_view size) {
  if (levels.empty()) return;
  fmt::print("level {:>13} {:>9}", size, "unknowns");
  for (const auto& output : study.outputs) fmt::print(" {:>14}", output.output.name);
  for (const auto& level : levels) {
    fmt::print("\n{:5} {:13.4g} {:9}", level.fidelity.*axis, level.size, level.result.unknowns);
    for (const double value : level.result.outputs) fmt::print(" {:14.8g}", value);
  }
  fmt::print("\n\n");
}

void print_study(const campaign::Convergence& study) {
  print_levels(study, study.steps, &Fidelity::time, "time step, s");
  print_levels(study, study.meshes, &Fidelity::mesh, "cell size");
  for (const auto& output : study.outputs) {
    fmt::print("{} = {}", output.output.name, with_unit(output.value, output.output.unit));
    if (std::isfinite(output.error)) fmt::print(" +/- {:.2g}", output.error);
    if (output.extrapolated) fmt::print(" (extrapolated: {:.7g})", *output.extrapolated);
    fmt::print(": {}\n", output.verdict());
  }
  fmt::print("\n");
  for (const auto& limit : study.limits) fmt::print("{}\n", limit);
  if (!study.converged())
    fmt::print("Not converged.\n");
  else
    fmt::print("Converged. The cheapest run within tolerance has --mesh-level {}{}.\n",
               study.chosen.mesh,
               study.steps.empty() ? "" : fmt::format(" --time-level {}", study.chosen.time));
}

class Converge final : public Command {
 public:
  Usage usage() override {
    return {
        "converge",
        "Refine the mesh and the time step until each output is within tolerance",
        {study_argument(study_),
         {"--tolerance", &tolerance_, "Relative to each value (default: the study's, else 0.01)"},
         {"--max-level", &max_level_, "The finest level to run (default: the study's, else 4)"},
         {"--max-unknowns", &max_unknowns_,
          "The largest mesh to run (default: the study's, else 400000)"},
         set_option(assignments_),
         {"--ranks", &ranks_, "MPI ranks that share each solve (default: 1)"},
         json_option(json_)}};
  }

  Exit run() override {
    const app::Plan plan(study_);
    const auto options = with_overrides(plan.convergence.value_or(campaign::ConvergenceOptions()));
    const Request request{.inputs = input_values(plan.study.inputs, assignments_)};
    app::WorkerPool model(plan, {.count = ranks_, .together = true}, note);
    const auto study = campaign::study_convergence(model, request, options, note);
    if (json_) {
      auto record = campaign::to_record(study);
      record["provenance"] = app::model_provenance(plan, model);
      print_json(record);
    } else {
      print_study(study);
    }
    return Exit::done;
  }

 private:
  [[nodiscard]] campaign::ConvergenceOptions with_overrides(
      campaign::ConvergenceOptions options) const {
    options.tolerance = tolerance_.value_or(options.tolerance);
    if (!(options.tolerance > 0 && options.tolerance < 1))
      throw InputError({.key = "--tolerance"}, "is a share of each value. Write 0.01 for 1%.");
    options.max_level = max_level_.value_or(options.max_level);
    if (max_unknowns_) options.max_unknowns = *max_unknowns_;
    if (options.max_level < 0 || options.max_unknowns < 1)
      throw InputError({}, "--max-level must be at least 0, and --max-unknowns at least 1.");
    return options;
  }

  std::filesystem::path study_;
  std::optional<double> tolerance_;
  std::optional<int> max_level_;
  std::optional<int> max_unknowns_;
  std::vector<std::string> assignments_;
  int ranks_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_converge() { return std::make_unique<Converge>(); }

}  // namespace fieldcast::cli
