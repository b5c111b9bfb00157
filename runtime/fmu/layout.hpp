#pragma once

#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <string>

// What the exporter and the FMU's binary agree on.
namespace fieldcast::fmu {

// In the FMU's resources folder.
inline constexpr const char* artifact_folder = "artifact";
inline constexpr const char* facts_file = "fmu.json";
inline constexpr const char* tuned_library = "tuned.so";

/// Value references. The inputs follow from `first_input`, and then four for each output: its
/// mean, standard deviation, low end and high end. Then come two more for each: the model's part
/// of that deviation, and the mesh's.
enum Reference : unsigned { time, status, reason, parent, parent_digest, first_input };

/// The instruction sets of this machine, as Linux names them. Empty if it does not say.
[[nodiscard]] inline std::set<std::string> processor_features() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (!line.starts_with("flags") && !line.starts_with("Features")) continue;
    std::istringstream words(line.substr(line.find(':') + 1));
    return {std::istream_iterator<std::string>(words), {}};
  }
  return {};
}

}  // namespace fieldcast::fmu
