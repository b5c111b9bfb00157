#include "plugin/plugin_model.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <nlohmann/json.hpp>
#include <sstream>

#include "campaign/convergence/convergence.hpp"
#include "core/backoff.hpp"
#include "core/settings.hpp"
#include "fem/session.hpp"
#include "plugin/library.hpp"
#include "plugin/rank_checkpoint.hpp"
#include "plugin/study_settings.hpp"

namespace fieldcast::plugin {
namespace {

/// The message of the exception being handled, on one line and without deal.II's stack trace.
std::string current_message() {
  try {
    throw;
  } catch (const std::exception& error) {
    std::istringstream words(error.what());
    std::string line = "the plug-in failed:";
    for (std::string word; words >> word && word != "Stacktrace:";)
      if (!word.starts_with("-----")) line.append(" ").append(word);
    return line;
  } catch (...) {
    return "the plug-in threw something other than a std::exception.";
  }
}

/// Runs `work`, which may communicate. If it throws on any rank, this throws WorkError on all.
/// `control` must be a communicator that the work does not use.
void run_collectively(const fem::Communicator& control, const std::function<void()>& work) {
  constexpr double seconds_for_other_ranks = 3;
  std::string failure;
  try {
    work();
  } catch (...) {
    failure = current_message();
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(control.comm(), &barrier);
  int passed = 0;
  for (const Backoff backoff;; backoff.pause()) {
    MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
    if (passed != 0) break;
    // The other ranks are waiting for this one inside the plug-in. Model::run() does not catch
    // this type, so the pool hears of it and restarts the worker.
    if (!failure.empty() && backoff.waited() > seconds_for_other_ranks)
      throw std::logic_error(fmt::format("on rank {}, {}", control.rank(), failure));
  }
  control.together([&] {
    if (!failure.empty()) throw WorkError("{}", failure);
  });
}

MPI_Comm duplicate(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  return copy;
}

/// The plug-in's unit for the input or output that `entry` declares. Nothing is converted, so the
/// study may only repeat that unit.
std::string unit_of(const std::string& name, const Setting& entry, const Quantities& known) {
  if (!known.contains(name)) {
    std::vector<std::string> names;
    names.reserve(known.size());
    for (const auto& quantity : known) names.push_back(quantity.first);
    throw InputError(entry.place(), "is not known to the plug-in. {}", suggest(name, names));
  }
  if (const auto unit = entry.section().find("unit"); unit && unit->text() != known.at(name))
    throw InputError(unit->place(), "is '{}', but the plug-in works in '{}'. Use that unit.",
                     unit->text(), known.at(name));
  return known.at(name);
}

class PluginModel final : public Model {
 public:
  PluginModel(const Study& study, const Section& model, MPI_Comm comm)
      : ranks_(comm),
        control_(duplicate(comm)),
        library_(model, sources_),
        settings_(model, sources_),
        inputs_(study.inputs),
        checkpoint_interval_(fem::read_checkpoint_interval(model)) {
    if (!study.units.is_si())
      throw InputError(study.root.at("units").place(),
                       "does not apply to a plug-in, which states its own units. Leave it out.");
    if (const auto tolerance = model.find("mesh_tolerance"))
      tolerance_ = number_between(*tolerance, 1e-6, 1);
    try {
      solver_.reset(library_.start().make(comm, settings_));
    } catch (const InputError&) {
      throw;
    } catch (...) {
      throw InputError(model.place(), "{}", current_message());
    }
    read_input_names(study.root);
    read_outputs(study.root.at("outputs").section());
    identity_ = provenance().dump() + settings_.canonical();
    for (const auto& input : inputs_) identity_.append(" ").append(input.name);
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }

  [[nodiscard]] Json provenance() const override {
    return {{"solver", "plugin"},
            {"revision", 1},
            {"files", sources_.digests()},
            {"libraries", fem::solver_provenance().at("libraries")}};
  }

  Result solve(const Request& request) override {
    if (request.keep_fields)
      throw InputError({}, "a plug-in gives no fields to keep. Leave out campaign.keep_fields.");
    // Each level keeps its checkpoint to the end, so that a restart repeats little.
    std::list<RankCheckpoint> checkpoints;
    const auto solve_saving = [&](const Request& one) {
      return solve_once(one,
                        checkpoints.emplace_back(ranks_, one, identity_, checkpoint_interval_));
    };
    auto result = solve_saving(request);
    campaign::estimate_missing_errors(result, request.fidelity, [&](Fidelity other) {
      Request next{.inputs = request.inputs, .fidelity = other, .seed = request.seed};
      if (!request.checkpoint.empty())
        next.checkpoint =
            fmt::format("{}.mesh{}.time{}", request.checkpoint.string(), other.mesh, other.time);
      return solve_saving(next);
    });
    mark_unknown_errors(result);
    if (!request.paraview.empty() && !exists(request.paraview))
      result.notes.emplace_back("warning: the plug-in wrote no fields for ParaView.");
    for (const auto& checkpoint : checkpoints) checkpoint.file().remove();
    return result;
  }

 private:
  /// Each of the plug-in's inputs is either varied by the study, or fixed among the settings.
  void read_input_names(const Section& root) {
    auto fixed = solver_->inputs();
    for (const auto& input : inputs_) {
      unit_of(input.name, root.at("inputs").section().at(input.name), solver_->inputs());
      fixed.erase(input.name);
      if (settings_.has(input.name))
        throw InputError(root.at("inputs").section().at(input.name).place(),
                         "is also given under [model.settings]. Keep one of the two.");
    }
    for (const auto& input : fixed) {
      if (!settings_.has(input.first))
        throw InputError(root.at("model").place(),
                         "the plug-in needs the input '{0}'. Add [inputs.{0}], or give it a value "
                         "under [model.settings].",
                         input.first);
      fixed_inputs_[input.first] = settings_.number(input.first);
    }
  }

  void read_outputs(const Section& table) {
    for (const auto& [name, entry] : table.entries()) {
      outputs_.push_back({name, unit_of(name, entry, solver_->outputs())});
      const auto scale = entry.section().find("scale");
      least_scales_.push_back(scale ? scale->positive_number() : 0);
    }
  }

  /// The result is the same on every rank, so that all go on to solve the same levels.
  Result solve_once(const Request& request, RankCheckpoint& checkpoint) {
    Case task{.inputs = fixed_inputs_,
              .mesh_level = request.fidelity.mesh,
              .time_level = request.fidelity.time,
              .seed = request.seed,
              .wants_errors = request.estimate_errors,
              .vtu_file = request.paraview.string()};
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      task.inputs[inputs_[i].name] = request.inputs[i];
    Solution solution;
    sources_.require_unchanged();
    run_collectively(control_, [&] {
      solution = solver_->solve(task, checkpoint);
      check_numbers(solution, task.wants_errors);
    });
    sources_.require_unchanged();

    Result result{.unknowns = std::llround(ranks_.max(static_cast<double>(solution.unknowns))),
                  .cell_size = ranks_.max(solution.cell_size),
                  .time_step = ranks_.max(solution.time_step),
                  .notes = checkpoint.file().notes()};
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const auto& name = outputs_[i].name;
      const double highest = ranks_.max(solution.outputs.at(name));
      const double lowest = -ranks_.max(-solution.outputs.at(name));
      const double scale = std::max(std::abs(highest), least_scales_[i]);
      if (highest - lowest > 1e-9 * scale)
        throw WorkError(
            "the plug-in's ranks give '{}' as {:g} and as {:g}. Reduce it over the communicator.",
            name, lowest, highest);
      result.outputs.push_back(highest);
      if (!task.wants_errors) continue;
      const double stated = ranks_.max(solution.errors.contains(name) ? solution.errors[name] : -1);
      result.errors.push_back({stated < 0 ? NAN : stated, tolerance_ * scale});
    }
    return result;
  }

  void check_numbers(const Solution& solution, bool with_errors) const {
    if (!std::isfinite(solution.cell_size)) throw WorkError("its cell_size is not finite.");
    if (!std::isfinite(solution.time_step))
      throw WorkError(
          "it gave no time_step. Give the step that time_level sets, or zero if the solver is "
          "steady or its step follows mesh_level.");
    for (const auto& output : outputs_) {
      const auto value = solution.outputs.find(output.name);
      if (value == solution.outputs.end()) throw WorkError("it gave no '{}'.", output.name);
      if (!std::isfinite(value->second))
        throw WorkError("'{}' came out as {}.", output.name, value->second);
    }
    if (!with_errors) return;
    for (const auto& [name, error] : solution.errors) {
      if (!solution.outputs.contains(name))
        throw WorkError("it gave an error for '{}', which is not one of its outputs.", name);
      if (!(error >= 0))
        throw WorkError("it gave the error of '{}' as {}. Give zero or more.", name, error);
    }
  }

  /// Records hold only finite numbers, so an unknown error is stated as one that is never `ok`.
  void mark_unknown_errors(Result& result) const {
    for (std::size_t i = 0; i < result.errors.size(); ++i) {
      auto& band = result.errors[i];
      if (std::isfinite(band.half_width)) continue;
      const double size = std::max(std::abs(result.outputs[i]), 2 * band.tolerance);
      band.half_width = size > 0 ? size : 1;
      if (!band.singular)
        result.notes.push_back(fmt::format(
            "The error of {} is unknown, and is taken to be as large as its value. The plug-in "
            "must state it, or converge over three levels and report their cell_size.",
            outputs_[i].name));
    }
  }

  fem::Communicator ranks_;
  fem::Communicator control_;  ///< A copy that the plug-in never sees. MPI_Finalize frees it.
  SourceFiles sources_;
  SharedLibrary library_;
  StudySettings settings_;
  std::unique_ptr<Solver> solver_;
  std::vector<Input> inputs_;
  std::map<std::string, double> fixed_inputs_;
  std::vector<Output> outputs_;
  std::vector<double> least_scales_;
  double tolerance_ = 0.05;
  double checkpoint_interval_;
  std::string identity_;  ///< Differs between any two models that may not share a checkpoint.
};

}  // namespace

std::unique_ptr<Model> make_plugin_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<PluginModel>(study, study.root.at("model").section(), comm);
}

}  // namespace fieldcast::plugin
