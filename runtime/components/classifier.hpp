#pragma once

#include "runtime/components/assembly.hpp"

namespace fieldcast {

/// A measurement of one of a library's outputs, with the standard deviation of its noise.
struct Measurement {
  std::size_t output = 0;
  double value = 0;
  double sd = 0;
};
/// Measurements that were taken at one time, and so under one load.
using MeasurementSet = std::vector<Measurement>;

struct Hypothesis {
  std::vector<std::size_t> variants;  ///< One for each component.
  double probability = 0;
  double misfit = 0;  ///< The root mean square of the residuals, in standard deviations.
};

struct Diagnosis {
  std::vector<Hypothesis> hypotheses;  ///< Every assembly considered, the likeliest first.
  std::vector<std::vector<double>> probabilities;  ///< For each component and variant.
  /// In a large library, only the assemblies with at most this many altered components are weighed.
  std::size_t most_altered = 0;
  /// Whether noise could explain the best assembly's misfit. If not, the probabilities mean little.
  bool explained = false;
};

/// The posterior probability of each assembly of a library, for Gaussian noise. `load_sd` is the
/// relative standard deviation of the load's magnitude from one set of measurements to the next.
[[nodiscard]] Diagnosis classify(ComponentAssembly& assembly,
                                 std::span<const MeasurementSet> surveys, double load_sd = 0);

}  // namespace fieldcast
