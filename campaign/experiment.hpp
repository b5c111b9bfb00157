#pragma once

#include <filesystem>

#include "campaign/campaign.hpp"
#include "campaign/designs/record.hpp"
#include "campaign/trials.hpp"
#include "core/breakpoints.hpp"

namespace fieldcast::campaign {

/// A design, and all else that carrying it out depends on.
struct Experiment {
  const Design& design;
  std::span<const Input> inputs;
  FitOptions fit;  ///< For the fits that steer an adaptive design.
  Request base;    ///< The fidelity, and whether to keep fields.
  std::filesystem::path folder;
  std::string model_digest;
  int cores_a_run = 1;
  Notify notify;
  std::vector<Breakpoint> breakpoints;  ///< Of the study's formulas, for the audit.
  std::size_t estimates = 0;            ///< At how many points to ask for the mesh's error.
};

/// What an experiment gave. Its own trials are at the campaign's own level.
struct Findings : Trials {
  Trials cheap;
  /// Why an adaptive design stopped: "target", "points", "core_hours" or "exhausted".
  std::string stop;
  std::vector<std::size_t> audit;  ///< The indices of the points that are set aside for it.

  [[nodiscard]] TrainingData training_data(const Design& design, std::span<const Input> inputs,
                                           std::span<const Output> outputs) const;
};

/// Runs the design, as far as the folder does not hold it already.
[[nodiscard]] Findings carry_out(const Experiment& experiment, Campaign& campaign);

/// The points that carry_out() would begin with.
[[nodiscard]] Layout first_points(const Experiment& experiment);

}  // namespace fieldcast::campaign
