#pragma once

#include <span>
#include <vector>

#include "runtime/predictor.hpp"
#include "surrogate/sensitivity.hpp"

namespace fieldcast {

/// An output's distribution, as a surrogate's estimates at random inputs.
class OutputSample {
 public:
  /// `refused` counts the further inputs that the surrogate would not answer.
  OutputSample(std::vector<Estimate> estimates, std::size_t refused);

  // These describe the answered inputs alone.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double sd() const;
  [[nodiscard]] double quantile(double share) const;
  /// The root mean square of the surrogate's own spread, which sd() leaves out.
  [[nodiscard]] double surrogate_sd() const;

  /// The chance of a result above `limit`. The interval runs from the inputs where the surrogate's
  /// whole interval is above it to those where any of it is, or where the surrogate refused.
  [[nodiscard]] Share chance_above(double limit) const;

 private:
  std::vector<Estimate> estimates_;  ///< In ascending order of mean.
  std::size_t refused_;
};

struct Propagation {
  std::vector<OutputSample> outputs;
  double refused_share = 0;
  double uncertain_share = 0;
};

/// Pushes independent input distributions through a surrogate. Throws InputError if it refuses
/// every sample.
[[nodiscard]] Propagation propagate(const Predictor& predictor,
                                    std::span<const Distribution> inputs, Sampling sampling = {});

}  // namespace fieldcast
