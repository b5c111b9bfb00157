#pragma once

#include <optional>
#include <vector>

#include "campaign/convergence/convergence.hpp"
#include "core/breakpoints.hpp"
#include "runtime/predictor.hpp"

namespace fieldcast::app {

/// A run of the full model, with an artifact's inputs and outputs in that artifact's order.
struct FullRun {
  std::vector<double> point;
  double seconds = 0;           ///< For a model with a state: how long the inputs were held.
  std::vector<double> outputs;  ///< NaN for one that the full model does not give.
  /// Empty, or for each output: how far it may lie from the artifact's answer through no fault of
  /// the artifact, as by the noise of a random model.
  std::vector<double> slack;
  /// Empty unless they were estimated. An output that is NaN has none.
  std::vector<Band> bands;
  /// Of a surrogate: the answers of a fit that had not seen this run, with NaN where none is known.
  std::vector<Estimate> unseen;
  double age = 0;       ///< Of a stepping model's state then, as age_of() gives it.
  bool audits = false;  ///< Whether it had no part in choosing the model, and so may judge it.
};

/// What the full model has to say about an artifact.
struct Evidence {
  std::vector<FullRun> runs;  ///< Those that succeeded.
  std::size_t failed_audit_runs = 0;
  std::vector<Breakpoint> breakpoints;  ///< In the artifact's inputs.
  bool has_mesh = false;
  /// Whether the runs began undeflected, and not in the artifact's initial state.
  bool from_rest = false;
  double ringing_speed = 0;               ///< Of such runs: as Allowances has it.
  std::vector<std::size_t> change_slots;  ///< As Allowances has them.
  /// The last of the runs is then the one at the nominal inputs.
  std::optional<campaign::Convergence> convergence;
};

}  // namespace fieldcast::app
