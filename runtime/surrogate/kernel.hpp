#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/parallel/lanes.hpp"

namespace fieldcast {

/// A covariance function of distance, identified by its position in the list in kernel.cpp.
enum class Profile : std::size_t {};

/// The names that studies and artifacts use, from the smoothest function to the roughest.
extern const std::span<const std::string_view> profile_names;

[[nodiscard]] std::string_view profile_name(Profile profile);
/// Throws std::invalid_argument for a name that is not in `profile_names`.
[[nodiscard]] Profile profile_named(std::string_view name);

/// A correlation function of coordinates that are already divided by their length scales.
struct Kernel {
  Profile profile{};
  std::size_t axes = 0;
  /// If empty, the profile applies to the Euclidean distance. Otherwise the kernel is the product
  /// over the axes of 1 - share + share * profile: a sum of main effects and all their
  /// interactions, in which small shares favour the low orders.
  std::vector<double> shares;

  [[nodiscard]] bool is_additive() const { return !shares.empty(); }

  /// The correlations of `point` with the first `count` centres, which have a row for each axis.
  /// `values` is aligned, and is written up to padded(count).
  void correlate(const double* point, const Rows& centres, std::size_t count, double* values) const;

  /// Also fills `slopes`, which needs three rows for each axis: first the derivatives by the
  /// point's coordinates, then those by the shares, then working space.
  void differentiate(const double* point, const Rows& centres, std::size_t count, double* values,
                     Rows& slopes) const;
};

}  // namespace fieldcast
