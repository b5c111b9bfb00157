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
  /// For each output, the difference from the artifact that is not counted as error, such as a
  /// stochastic model's noise. May be empty.
  std::vector<double> slack;
  /// Discretisation error bands, if they were estimated. A NaN output has none.
  std::vector<Band> bands;
  /// A surrogate's cross-validation predictions for this run, or NaN where there is none.
  std::vector<Estimate> unseen;
  double age = 0;       ///< The age_of() a stepping model's state at `seconds`.
  bool audits = false;  ///< Whether it is a validation run, not used in training.
};

/// The full-model runs that an artifact is audited against.
struct Evidence {
  std::vector<FullRun> runs;  ///< Successful runs only.
  std::size_t failed_audit_runs = 0;
  std::vector<Breakpoint> breakpoints;  ///< In the artifact's inputs.
  bool has_mesh = false;
  /// Whether the runs began undeflected, and not in the artifact's initial state.
  bool from_rest = false;
  double ringing_speed = 0;               ///< See Allowances::ringing_speed.
  std::vector<std::size_t> change_slots;  ///< See Allowances::change_slots.
  /// If this is set, the last of `runs` is at the nominal inputs.
  std::optional<campaign::Convergence> convergence;
};

}  // namespace fieldcast::app
