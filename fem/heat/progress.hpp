#pragma once

#include "fem/checkpoint.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// All that a transient needs to carry on.
struct Progress {
  State before;
  State now;
  double wanted_step = 0;
  int steps = 0;
  int explicit_steps = 0;
  bool implicit = false;
  Range seen;  ///< The temperatures so far.
  Range drivers;
  std::vector<double> readings;
  std::vector<double> latest_readings;
  std::vector<double> frame_times;
};

/// Both are collective.
void save_progress(Checkpoint& checkpoint, Progress progress, const Subdomain& subdomain);
[[nodiscard]] std::optional<Progress> load_progress(Checkpoint& checkpoint,
                                                    const Subdomain& subdomain);

}  // namespace fieldcast::fem::heat
