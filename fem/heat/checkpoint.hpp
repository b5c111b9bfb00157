#pragma once

#include <filesystem>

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

/// Both are collective. The file holds whole fields, so any count of ranks can take it up. `key`
/// identifies the run.
void save_checkpoint(const std::filesystem::path& file, const std::string& key,
                     const Progress& progress, const Subdomain& subdomain);
/// Nothing if the file is damaged or of another run. Throws InputError if it is no checkpoint.
[[nodiscard]] std::optional<Progress> load_checkpoint(const std::filesystem::path& file,
                                                      const std::string& key,
                                                      const Subdomain& subdomain);

}  // namespace fieldcast::fem::heat
