#pragma once

#include "fem/checkpoint.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// What a checkpoint stores to resume a transient. The members' names are its JSON keys.
struct RestartState {
  State before;
  State now;
  double wanted_step = 0;
  int steps = 0;
  int explicit_steps = 0;
  bool implicit = false;
  Range seen;  ///< The range of temperatures so far.
  Range drivers;
  std::vector<double> readings;
  std::vector<double> latest_readings;
  std::vector<double> frame_times;
};

/// Both are collective.
void save_restart(Checkpoint& checkpoint, RestartState restart, const Subdomain& subdomain);
[[nodiscard]] std::optional<RestartState> load_restart(Checkpoint& checkpoint,
                                                       const Subdomain& subdomain);

}  // namespace fieldcast::fem::heat
