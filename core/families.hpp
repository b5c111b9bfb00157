#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fieldcast {

/// A kind of probability distribution, written as `name(parameters)`.
struct Family {
  using Parameters = std::span<const double>;

  std::string name;
  std::string usage;  ///< Describes the parameters, for error messages.
  bool (*sound)(Parameters);
  /// The inverse cumulative distribution function, for a probability strictly inside (0, 1).
  double (*quantile)(Parameters, double share);
};

/// The distribution family with that name, or null.
[[nodiscard]] const Family* find_family(std::string_view name);
[[nodiscard]] std::vector<std::string> family_names();

/// The standard normal cumulative distribution function, and its inverse.
[[nodiscard]] double normal_share(double value);
[[nodiscard]] double normal_quantile(double share);

}  // namespace fieldcast
