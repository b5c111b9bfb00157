#include <fmt/ranges.h>

#include "app/cli/command.hpp"
#include "app/cli/deck_steps.hpp"
#include "app/pipeline/field_model.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "decks/readers.hpp"

namespace fieldcast::cli {
namespace {

std::string roughly(double error, const Output& output) {
  return fmt::format("{:.2g}{}{}", error, output.unit.empty() ? "" : " ",
                     output.unit == "C" ? "K" : output.unit);
}

/// Why the result is `uncertain`, with the remedy. Empty if it is `ok`.
std::string doubt_about(const Model& model, const Result& result) {
  const auto outputs = model.outputs();
  const auto limits = model.provenance().value("limits", Json::object());
  std::vector<std::string> doubts;
  bool too_coarse = false;
  for (std::size_t i = 0; i < result.errors.size(); ++i) {
    const auto& band = result.errors[i];
    if (band.singular)
      doubts.push_back(fmt::format(
          "{} is singular: it has no converged value, and changes without end as the mesh is "
          "refined. Round sharp corners, spread loads and supports over faces, or read it at a "
          "point away from them. If it lies on a rounding, the cells are too coarse to follow "
          "that.",
          outputs[i].name));
    else if (!band.ok())
      doubts.push_back(fmt::format("{} may be off by {}, and its tolerance is {}.", outputs[i].name,
                                   roughly(band.half_width, outputs[i]),
                                   roughly(band.tolerance, outputs[i])));
    if (result.outputs[i] > limits.value(outputs[i].name, HUGE_VAL))
      doubts.push_back(
          fmt::format("{} is {:.3g}: the stress exceeds the yield strength, and the model is "
                      "elastic. Lower the load or, if that stress is at a sharp corner or a clamp, "
                      "model the fillet.",
                      outputs[i].name, result.outputs[i]));
    too_coarse = too_coarse || (!band.singular && !band.ok());
  }
  if (too_coarse)
    doubts.emplace_back("Use a finer mesh or time step, or raise model.mesh_tolerance.");
  return fmt::format("{}", fmt::join(doubts, " "));
}

void print_result(const Model& model, const Result& result) {
  const auto outputs = model.outputs();
  for (std::size_t i = 0; i < outputs.size(); ++i)
    fmt::print("{} = {}\n", outputs[i].name, with_unit(result.outputs[i], outputs[i].unit));
  for (std::size_t i = 0; i < result.errors.size(); ++i)
    fmt::print(
        "error of {}: {}\n", outputs[i].name,
        result.errors[i].singular ? "singular" : roughly(result.errors[i].half_width, outputs[i]));
  for (const auto& [name, values] : result.lists)
    fmt::print("{}: {:.7g}\n", name, fmt::join(values, " "));
  for (const auto& [name, value] : result.figures) fmt::print("{}: {:.7g}\n", name, value);
  if (result.unknowns > 0) fmt::print("unknowns: {}\n", result.unknowns);
  if (result.errors.empty()) return;
  const auto doubt = doubt_about(model, result);
  fmt::print("{}\n", doubt.empty() ? "ok" : "uncertain: " + doubt);
}

class Solve final : public Command {
 public:
  Usage usage() override {
    return {
        "solve",
        "Solve the full-order model at one set of inputs, or a deck's own steps",
        {{"STUDY", &study_, "A study, or a deck of Abaqus, CalculiX, Nastran or a wind turbine",
          true},
         set_option(assignments_),
         {"--model", &model_,
          "An updated model, such as tower.model, to take the nominal values from"},
         store_option(store_),
         {"--ranks", &ranks_, "MPI ranks that share the solve (default: 1)"},
         {"--mesh-level", &fidelity_.mesh, "Steps finer than the study's mesh, or coarser if < 0"},
         {"--time-level", &fidelity_.time, "Steps finer than the study's time stepping"},
         {"--vtu", &fields_, "Write the fields to this file, for ParaView"},
         {"--checkpoint", &checkpoint_, "Save a long run's state in this file, and resume it"},
         {"--no-errors", &bare_, "Save the time of estimating the errors, and give no status"},
         {"--case", &deck_.only_case, "Solve only this step or subcase of a deck, counted from 1"},
         {"--nodes", &deck_.nodes,
          "Write a deck's static displacements and temperatures to this table"},
         json_option(json_)}};
  }

  Exit run() override {
    if (decks::is_deck(study_)) return run_deck();
    if (deck_.only_case || !deck_.nodes.empty())
      throw InputError({study_.string()},
                       "is a study, and --case and --nodes are for decks. Leave them out.");
    app::Plan plan(study_);
    app::adopt_field_model(plan, store_, model_, note);
    const Request request{.inputs = input_values(plan.study.inputs, assignments_),
                          .fidelity = fidelity_,
                          .paraview = file_to_write(fields_, "--vtu"),
                          .checkpoint = file_to_write(checkpoint_, "--checkpoint"),
                          .estimate_errors = !bare_};
    if (!checkpoint_.empty()) app::stop_on_signals();
    app::WorkerPool model(plan, {.count = ranks_, .together = true}, note);
    app::show_body(plan, model.provenance(), note);
    const auto result = model.solve(request);
    for (const auto& text : result.notes) note(text);
    json_ ? print_json(report(plan, model, request, result)) : print_result(model, result);
    return Exit::done;
  }

 private:
  Exit run_deck() {
    if (!assignments_.empty() || model_ != "none" || fidelity_ != Fidelity() ||
        !checkpoint_.empty())
      throw InputError({study_.string()},
                       "is a deck, which is solved as it stands. To set inputs or levels, make a "
                       "study of it with `fieldcast import`.");
    deck_.nodes = file_to_write(deck_.nodes, "--nodes");
    deck_.paraview = file_to_write(fields_, "--vtu");
    deck_.ranks = ranks_;
    deck_.estimate_errors = !bare_;
    const auto result = solve_deck(study_, deck_);
    json_ ? print_json(result) : print_deck_result(result);
    return Exit::done;
  }

  /// Refuses before the solve what would fail after it.
  [[nodiscard]] std::filesystem::path file_to_write(const std::filesystem::path& path,
                                                    const std::string& option) const {
    if (path.empty()) return path;
    check_output_file(option, path, {study_});
    return absolute(path);
  }

  [[nodiscard]] Json report(const app::Plan& plan, const Model& model, const Request& request,
                            const Result& result) const {
    Json json{{"inputs", app::named_values(plan.study.inputs, request.inputs)},
              {"outputs", Json::object()}};
    const auto outputs = model.outputs();
    for (std::size_t i = 0; i < outputs.size(); ++i)
      json["outputs"][outputs[i].name] = result.outputs[i];
    if (!bare_) {
      json["errors"] = Json::object();
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Band band = result.errors.empty() ? Band() : result.errors[i];
        json["errors"][outputs[i].name] = band.half_width;
        if (band.singular) json["singular"].push_back(outputs[i].name);
      }
      const auto doubt = doubt_about(model, result);
      json.update({{"status", doubt.empty() ? "ok" : "uncertain"}, {"reason", doubt}});
    }
    json.update(Json(result.lists));
    json.update(Json(result.figures));
    if (const auto own = model.provenance(); own.contains("body")) json["body"] = own["body"];
    json["unknowns"] = result.unknowns;
    if (result.cell_size > 0) json["cell_size"] = result.cell_size;
    if (result.time_step > 0) json["time_step"] = result.time_step;
    json["seconds"] = result.seconds;
    json["provenance"] = app::model_provenance(plan, model);
    json["provenance"].update(
        {{"mesh_level", fidelity_.mesh}, {"time_level", fidelity_.time}, {"ranks", ranks_}});
    return json;
  }

  std::filesystem::path study_;
  std::string model_ = "none";
  std::vector<std::string> assignments_;
  int ranks_ = 1;
  Fidelity fidelity_;
  std::filesystem::path fields_;
  std::filesystem::path checkpoint_;
  bool bare_ = false;
  DeckOptions deck_;
};

}  // namespace

std::unique_ptr<Command> make_solve() { return std::make_unique<Solve>(); }

}  // namespace fieldcast::cli
