#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/convergence/extrapolation.hpp"
#include "core/model.hpp"
#include "core/section.hpp"

namespace fieldcast::campaign {

/// The limits count levels and unknowns, not seconds, so that the outcome is the same everywhere.
struct ConvergenceOptions {
  double tolerance = 0.01;  ///< Relative to each output's value.
  /// By output name, in its own unit: replaces `tolerance`, as for a value near zero.
  std::map<std::string, double> absolute;
  int max_level = 4;  ///< The finest level, for both the mesh and the time step.
  /// A finer mesh is skipped if it is expected to have more unknowns than this.
  std::int64_t max_unknowns = 400'000;
};

/// The `[convergence]` section of a study, if it has one.
[[nodiscard]] std::optional<ConvergenceOptions> read_convergence(
    const Section& study, std::span<const std::string> outputs);

/// One run of a refinement sequence.
struct Level {
  Fidelity fidelity;
  double size = 0;  ///< The cell size or the time step, whichever the sequence refines.
  Result result;
};

struct OutputConvergence {
  Output output;
  double value = 0;  ///< On the finest mesh.
  /// The time steps' error and extrapolation are added to the mesh's in `error` and `extrapolated`.
  double error = 0;
  std::optional<double> extrapolated;
  std::optional<Extrapolation> mesh;
  std::optional<Extrapolation> time;
  double tolerance = 0;     ///< In the output's unit.
  double chosen_error = 0;  ///< The estimated error of a run at Convergence::chosen.

  [[nodiscard]] bool converged() const { return error <= tolerance; }
  /// The mesh extrapolation, or the time-step one if there is no mesh or if the time steps diverge.
  [[nodiscard]] const Extrapolation& leading() const;
  /// The outcome in a sentence.
  [[nodiscard]] std::string verdict() const;
};

struct Convergence {
  std::vector<Level> meshes;  ///< From coarse to fine, at the chosen time level.
  /// From coarse to fine, on the study's own mesh. Empty for a steady model.
  std::vector<Level> steps;
  std::vector<OutputConvergence> outputs;
  /// The cheapest fidelity that keeps the converged outputs within tolerance. If any output has not
  /// converged, it is no coarser than the study's own.
  Fidelity chosen;
  std::vector<std::string> limits;  ///< What ended a refinement early.

  [[nodiscard]] bool converged() const;
};

/// Refines the time step and then the mesh, at the inputs of `request`, until each output is within
/// tolerance or a limit is reached. `notify` hears of each run.
[[nodiscard]] Convergence study_convergence(Model& model, const Request& request,
                                            const ConvergenceOptions& options,
                                            const Notify& notify = {});

/// Solves one model at the same inputs, at any mesh and time level.
using SolveAtLevel = std::function<Result(Fidelity)>;

/// Replaces each NaN half-width in `result`, which was solved at `fidelity`, by the sum of the
/// grid-convergence indices of the mesh and the time step. Coarser levels are used first, as they
/// are cheap. Where no levels bound the error, the half-width is infinite.
void estimate_missing_errors(Result& result, Fidelity fidelity, const SolveAtLevel& solve);

[[nodiscard]] Json to_record(const Convergence& convergence);

}  // namespace fieldcast::campaign
