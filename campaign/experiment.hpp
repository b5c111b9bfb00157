#pragma once

#include <filesystem>

#include "campaign/campaign.hpp"
#include "campaign/trials.hpp"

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
};

/// What an experiment gave. Its own trials are at the campaign's own level.
struct Findings : Trials {
  Trials cheap;
  /// Why an adaptive design stopped: "target", "points", "core_hours" or "exhausted".
  std::string stop;

  [[nodiscard]] TrainingData training_data(const Design& design, std::span<const Input> inputs,
                                           std::span<const Output> outputs) const;
};

/// Runs the design, as far as the folder does not hold it already.
[[nodiscard]] Findings carry_out(const Experiment& experiment, Campaign& campaign);

/// The points that carry_out() would begin with.
[[nodiscard]] std::vector<Point> first_points(const Experiment& experiment);

}  // namespace fieldcast::campaign
