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
  std::string usage;  ///< Follows the name in a message.
  bool (*sound)(Parameters);
  /// The value below which `share` of the distribution lies, for a share strictly inside (0, 1).
  double (*quantile)(Parameters, double share);
};

/// Null if there is none of that name.
[[nodiscard]] const Family* find_family(std::string_view name);
[[nodiscard]] std::vector<std::string> family_names();

/// The standard normal distribution, and its inverse.
[[nodiscard]] double normal_share(double value);
[[nodiscard]] double normal_quantile(double share);

}  // namespace fieldcast
