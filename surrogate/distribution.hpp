#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"

namespace fieldcast {

/// How one input is distributed.
struct Distribution {
  std::string text;  ///< As parse_distribution() reads it.
  /// The value below which a share of the distribution lies, for a share strictly between 0 and 1.
  std::function<double(double)> quantile;

  [[nodiscard]] double share_between(double low, double high) const;
  /// The part between two values. Throws InputError if there is none.
  [[nodiscard]] Distribution truncated(double low, double high) const;
};

/// Uniform over the input's range, or log-uniform for a logarithmic input.
[[nodiscard]] Distribution over_range(const Input& input);

/// A number, or one of uniform(low, high), loguniform(low, high), normal(mean, sd),
/// lognormal(mean, sd), triangular(low, mode, high) and weibull(shape, scale).
[[nodiscard]] Distribution parse_distribution(std::string_view text, const Place& place = {});

/// Maps rows of probabilities to rows of values, through each input's quantile function.
[[nodiscard]] std::vector<double> quantiles_of(std::span<const Distribution> distributions,
                                               std::vector<double> shares);

}  // namespace fieldcast
