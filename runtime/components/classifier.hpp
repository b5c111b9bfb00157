#pragma once

#include "runtime/components/assembly.hpp"

namespace fieldcast {

/// A measurement of one of a library's outputs, with the standard deviation of its noise.
struct Observation {
  std::size_t output = 0;
  double value = 0;
  double sd = 0;
};
/// What was measured at one time, and so under one load.
using Survey = std::vector<Observation>;

struct Explanation {
  std::vector<std::size_t> variants;  ///< One for each component.
  double probability = 0;
  double misfit = 0;  ///< The root mean square of the residuals, in standard deviations.
};

struct Diagnosis {
  std::vector<Explanation> explanations;           ///< All that were weighed, the likeliest first.
  std::vector<std::vector<double>> probabilities;  ///< Of each variant of each component.
  /// In a large library, only the assemblies with at most this many altered components are weighed.
  std::size_t most_altered = 0;
  /// Whether noise could account for the best one's misfit. If not, the probabilities mean little.
  bool explained = false;
};

/// Weighs the assemblies of a library by Bayes' rule, for normal noise. `load_sd` is the relative
/// standard deviation of the load's size, from one survey to the next.
[[nodiscard]] Diagnosis classify(Assembly& assembly, std::span<const Survey> surveys,
                                 double load_sd = 0);

}  // namespace fieldcast
