#include "campaign/convergence/convergence.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::campaign {
namespace {

/// Three samples give an order, and a fourth can confirm it.
constexpr std::size_t wanted_samples = 4;
constexpr int coarsest_level = -4;
/// A level that changes the size by less shows noise, not convergence.
constexpr double least_ratio = 1.2;
constexpr double share_for_time = 0.25;  ///< As a fraction of the tolerance.
constexpr double negligible_share = 0.05;

/// What a sequence must reach for one output.
struct Goal {
  double relative = 0;
  std::optional<double> absolute;
  double spent = 0;  ///< The error that comes from elsewhere.

  [[nodiscard]] double tolerance(double value) const {
    return absolute.value_or(relative * std::abs(value));
  }
};

/// Runs of a model that differ along one axis: the mesh or the time step. Its levels count from
/// `origin`, where `first` was solved.
class Sequence {
 public:
  Sequence(SolveAtLevel solve, Fidelity origin, int Fidelity::*axis, Result first,
           std::vector<Goal> goals, Notify notify)
      : solve_(std::move(solve)),
        origin_(origin),
        axis_(axis),
        goals_(std::move(goals)),
        notify_(std::move(notify)) {
    levels_.push_back({origin, size_of(first), std::move(first)});
  }

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] double value(std::size_t output) const {
    return levels_.back().result.outputs[output];
  }

  [[nodiscard]] Extrapolation judge(std::size_t output, std::size_t without_last = 0) const {
    std::vector<GridSample> samples;
    for (const auto& level : std::span(levels_).first(levels_.size() - without_last))
      samples.push_back({level.size, level.result.outputs[output]});
    const auto& goal = goals_[output];
    return extrapolate(samples, std::max(negligible_share * goal.tolerance(value(output)),
                                         std::isfinite(goal.spent) ? goal.spent : 0));
  }

  [[nodiscard]] double error_at(const Level& level, std::size_t output) const {
    return std::abs(level.result.outputs[output] - value(output)) + judge(output).error +
           goals_[output].spent;
  }

  /// Whether no output would gain from a finer level.
  [[nodiscard]] bool finished() const {
    if (levels_.size() < (on_mesh() ? wanted_samples : 3)) return false;
    for (std::size_t i = 0; i < goals_.size(); ++i) {
      const bool hopeless = goals_[i].spent > goals_[i].tolerance(value(i));
      if (!hopeless && (!meets(levels_.back(), i) || suspect(i))) return false;
    }
    return true;
  }

  /// Adds finer levels until `done`. Returns the limit that was met, if one was.
  std::string refine(const ConvergenceOptions& options, const std::function<bool()>& done) {
    for (int level = 1; !done(); ++level) {
      if (level > options.max_level)
        return fmt::format("The {} was refined as far as max_level = {} allows.", name(),
                           options.max_level);
      if (const auto next = next_unknowns(); on_mesh() && next > options.max_unknowns)
        return fmt::format("The next mesh would have about {} unknowns, over max_unknowns = {}.",
                           next, options.max_unknowns);
      try {
        if (auto next = run(level); is_finer(next, levels_.back()))
          levels_.push_back(std::move(next));
      } catch (const std::runtime_error& error) {
        return fmt::format("The run at {} level {} failed: {}", name(), level, error.what());
      }
    }
    return "";
  }

  /// Adds coarser levels, as far as the model can coarsen, until there are `count` in all.
  void coarsen_to(std::size_t count) {
    while (levels_.size() < count && next_coarser_ >= coarsest_level) {
      try {
        if (auto next = run(next_coarser_--); is_finer(levels_.front(), next))
          levels_.insert(levels_.begin(), std::move(next));
      } catch (const std::runtime_error&) {
        next_coarser_ = coarsest_level - 1;
      }
    }
  }

  /// The coarsest level from which on every output that meets its goal at all does so.
  [[nodiscard]] const Level& cheapest() const {
    bool all_met = true;
    for (std::size_t i = 0; i < goals_.size(); ++i) all_met = all_met && meets(levels_.back(), i);
    auto level = levels_.end() - 1;
    for (; level != levels_.begin() && (all_met || level->fidelity.*axis_ > 0); --level)
      for (std::size_t i = 0; i < goals_.size(); ++i)
        if (meets(levels_.back(), i) && !meets(*(level - 1), i)) return *level;
    return *level;
  }

 private:
  [[nodiscard]] bool on_mesh() const { return axis_ == &Fidelity::mesh; }
  [[nodiscard]] std::string name() const { return on_mesh() ? "mesh" : "time step"; }
  [[nodiscard]] double size_of(const Result& result) const {
    return on_mesh() ? result.cell_size : result.time_step;
  }

  /// A mesh with as many unknowns is the same mesh, whatever cell size the model reports for it.
  [[nodiscard]] bool is_finer(const Level& fine, const Level& coarse) const {
    const auto unknowns = fine.result.unknowns;
    return fine.size * least_ratio <= coarse.size &&
           !(on_mesh() && unknowns > 0 && unknowns == coarse.result.unknowns);
  }

  [[nodiscard]] bool meets(const Level& level, std::size_t output) const {
    return error_at(level, output) <= goals_[output].tolerance(value(output));
  }

  /// Whether a mesh sequence could be the start of a slow divergence, whatever its band says.
  [[nodiscard]] bool suspect(std::size_t output) const {
    const auto judged = judge(output);
    return on_mesh() && (judged.trend == Trend::irregular || judged.slow());
  }

  /// By the faster of the last two growths, or else for cells of half the size.
  [[nodiscard]] std::int64_t next_unknowns() const {
    const auto unknowns = [&](std::size_t i) {
      return static_cast<double>(std::max<std::int64_t>(levels_[i].result.unknowns, 1));
    };
    const auto last = levels_.size() - 1;
    double growth = last == 0 ? 8 : 1;
    for (auto i = last; i > 0 && i + 2 > last; --i)
      growth = std::max(growth, unknowns(i) / unknowns(i - 1));
    return std::llround(unknowns(last) * std::min(growth, 8.0));
  }

  Level run(int level) {
    auto fidelity = origin_;
    fidelity.*axis_ += level;
    auto result = solve_(fidelity);
    if (notify_)
      notify_(fmt::format("  {} level {:2}: {:.3g}{}, {} unknowns, solved in {:.2g} s", name(),
                          level, size_of(result), on_mesh() ? "" : " s", result.unknowns,
                          result.seconds));
    return {fidelity, size_of(result), std::move(result)};
  }

  SolveAtLevel solve_;
  Fidelity origin_;
  int Fidelity::*axis_;
  std::vector<Goal> goals_;
  Notify notify_;
  std::vector<Level> levels_;
  int next_coarser_ = -1;
};

std::vector<Goal> goals_for(std::span<const Output> outputs, const ConvergenceOptions& options,
                            double share) {
  std::vector<Goal> goals;
  for (const auto& output : outputs) {
    auto& goal = goals.emplace_back(Goal{.relative = share * options.tolerance});
    if (options.absolute.contains(output.name))
      goal.absolute = share * options.absolute.at(output.name);
  }
  return goals;
}

}  // namespace

bool Convergence::converged() const {
  return std::all_of(outputs.begin(), outputs.end(), [](const auto& o) { return o.converged(); });
}

Convergence study_convergence(Model& model, const Request& request,
                              const ConvergenceOptions& options, const Notify& notify) {
  const auto outputs = model.outputs();
  if (outputs.empty()) throw InputError({}, "there is nothing to converge. Add [outputs].");
  auto goals = goals_for(outputs, options, 1);
  const auto solve = [&](Fidelity fidelity) {
    auto at_level = request;
    at_level.fidelity = fidelity;
    return model.solve(at_level);
  };
  auto start = solve({});
  if (start.cell_size <= 0 && start.time_step <= 0)
    throw InputError({}, "this model has neither a mesh nor a time step to refine.");

  Convergence study;
  for (const auto& output : outputs) study.outputs.push_back({.output = output});
  const auto refine = [&](Sequence& sequence) {
    const auto limit = sequence.refine(options, [&] { return sequence.finished(); });
    if (!limit.empty()) study.limits.push_back(limit);
  };

  std::vector<double> time_shift(outputs.size());
  if (start.time_step > 0) {
    Sequence steps(solve, {}, &Fidelity::time, start,
                   goals_for(outputs, options, start.cell_size > 0 ? share_for_time : 1), notify);
    refine(steps);
    const auto& chosen = steps.cheapest();
    study.chosen = chosen.fidelity;
    start = chosen.result;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      auto& output = study.outputs[i];
      output.time = steps.judge(i);
      output.value = start.outputs[i];
      output.extrapolated = output.time->limit;
      output.error = output.chosen_error = goals[i].spent = steps.error_at(chosen, i);
      time_shift[i] = output.time->limit.value_or(steps.value(i)) - output.value;
    }
    study.steps = steps.levels();
  }

  if (start.cell_size > 0) {
    Sequence meshes(solve, study.chosen, &Fidelity::mesh, start, goals, notify);
    meshes.coarsen_to(wanted_samples - 1);
    refine(meshes);
    meshes.coarsen_to(wanted_samples);
    for (std::size_t count = 0; count < meshes.levels().size();) {
      count = meshes.levels().size();
      if (&meshes.cheapest() == &meshes.levels().front()) meshes.coarsen_to(count + 1);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      auto& output = study.outputs[i];
      output.mesh = meshes.judge(i);
      output.value = meshes.value(i);
      output.extrapolated = output.mesh->limit;
      if (output.extrapolated) *output.extrapolated += time_shift[i];
      output.error = meshes.error_at(meshes.levels().back(), i);
      output.chosen_error = meshes.error_at(meshes.cheapest(), i);
    }
    study.chosen = meshes.cheapest().fidelity;
    study.meshes = meshes.levels();
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    study.outputs[i].tolerance = goals[i].tolerance(study.outputs[i].value);
  return study;
}

void estimate_missing_errors(Result& result, Fidelity fidelity, const SolveAtLevel& solve) {
  std::vector<std::size_t> missing;
  std::vector<Goal> goals;
  for (std::size_t i = 0; i < result.errors.size(); ++i) {
    auto& band = result.errors[i];
    goals.push_back({.absolute = band.tolerance});
    if (!std::isnan(band.half_width)) continue;
    missing.push_back(i);
    band.half_width = result.cell_size > 0 ? 0 : INFINITY;
  }
  if (missing.empty() || result.cell_size <= 0) return;

  const auto add_error_of = [&](int Fidelity::*axis) {
    Sequence runs(solve, fidelity, axis, result, goals, {});
    const auto own_level = runs.levels().front();
    const auto is_bounded = [&](std::size_t i) { return std::isfinite(runs.judge(i).error); };
    runs.coarsen_to(wanted_samples);
    runs.refine({.max_level = 2}, [&] { return std::ranges::all_of(missing, is_bounded); });
    for (const auto i : missing) {
      result.errors[i].half_width += runs.error_at(own_level, i);
      if (axis == &Fidelity::mesh)
        result.errors[i].singular = runs.judge(i).trend == Trend::diverging;
    }
  };
  add_error_of(&Fidelity::mesh);
  if (result.time_step > 0) add_error_of(&Fidelity::time);
}

}  // namespace fieldcast::campaign
