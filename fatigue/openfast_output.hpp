#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace fieldcast::fatigue {

struct Channel {
  std::string unit;  ///< Without its brackets.
  Eigen::ArrayXd values;
};

/// Channels that are sampled at even steps.
struct TimeSeries {
  double first = 0;  ///< The time of the first sample, in seconds.
  double step = 0;
  Eigen::Index samples = 0;
  std::vector<Channel> channels;
  std::vector<std::string> header;  ///< The names of all the file's channels.
};

/// Reads the named channels, in that order, from an output file of OpenFAST: a binary one if its
/// extension is ".outb", and otherwise a text one. Names match in any letter case. Throws
/// InputError if the file is cut short, or if its times are uneven or those channels not finite.
[[nodiscard]] TimeSeries read_openfast_output(const std::filesystem::path& file,
                                              std::span<const std::string> names);

}  // namespace fieldcast::fatigue
