#pragma once

#include <filesystem>

#include "campaign/campaign.hpp"
#include "campaign/designs/record.hpp"
#include "campaign/trials.hpp"
#include "core/breakpoints.hpp"

namespace fieldcast::campaign {

/// A design, with everything else that is needed to run it.
struct Experiment {
  const Design& design;
  std::span<const Input> inputs;
  FitOptions fit;  ///< For the fits that steer an adaptive design.
  Request base;    ///< The fidelity, and whether to keep fields.
  std::filesystem::path folder;
  std::string model_digest;
  int cores_a_run = 1;
  Notify notify;
  /// The jumps and kinks of the study's formulas, where the audit places points.
  std::vector<Breakpoint> breakpoints;
  /// The number of points at which to estimate the discretisation error.
  std::size_t estimates = 0;
};

/// The results of an experiment. The base class holds the high-fidelity runs.
struct Findings : Trials {
  Trials cheap;
  /// Why an adaptive design stopped: "target", "points", "core_hours" or "exhausted".
  std::string stop;
  std::vector<std::size_t> audit;  ///< The indices of the points held out for the audit.

  [[nodiscard]] TrainingData training_data(const Design& design, std::span<const Input> inputs,
                                           std::span<const Output> outputs) const;
};

/// Runs the points of the design that the run folder does not yet hold.
[[nodiscard]] Findings carry_out(const Experiment& experiment, Campaign& campaign);

/// The points that carry_out() would begin with.
[[nodiscard]] DesignLayout first_points(const Experiment& experiment);

}  // namespace fieldcast::campaign
