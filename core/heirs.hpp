#pragma once

#include <optional>
#include <span>

/// Which mode at one point continues a mode of another. Nothing here allocates.
namespace fieldcast {

/// Relative gaps in frequency. An irregular mesh splits an equal pair by up to the wider one.
inline constexpr double equal_gap = 1e-3;
inline constexpr double close_gap = 2e-2;
/// The share of a shape that a mode must hold. Above a half, no other mode can hold more.
inline constexpr double clear_share = 0.6;

/// A run of modes whose frequencies are too near for them to have shapes of their own.
struct Cluster {
  int first = 0;
  int size = 0;
};

[[nodiscard]] inline Cluster cluster_around(int mode, std::span<const double> eigenvalues,
                                            double gap) {
  const auto joined = [&](int upper) {
    return eigenvalues[upper] < eigenvalues[upper - 1] * (1 + 2 * gap);
  };
  int first = mode;
  int last = mode + 1;
  while (first > 0 && joined(first)) --first;
  while (last < std::ssize(eigenvalues) && joined(last)) ++last;
  return {first, last - first};
}

/// The heirs of a cluster of `size` modes are those with the greatest `shares` of their shapes in
/// it, and keep its order. This gives the heir of one `member`, if all the heirs are clear.
[[nodiscard]] inline std::optional<int> heir_of(int member, int size,
                                                std::span<const double> shares,
                                                std::span<const double> eigenvalues) {
  const auto count = static_cast<int>(shares.size());
  const auto is_heir = [&](int mode) {
    int greater = 0;
    for (int other = 0; other < count; ++other)
      if (shares[other] > shares[mode] || (shares[other] == shares[mode] && other < mode))
        ++greater;
    return greater < size;
  };
  std::optional<int> found;
  for (int mode = 0, heirs = 0; mode < count && heirs < size; ++mode) {
    if (!is_heir(mode)) continue;
    // Where frequencies cross, the modes are any mixture of the two shapes.
    const auto equals = cluster_around(mode, eigenvalues, equal_gap);
    double unclaimed = 1;
    for (int equal = equals.first; equal < equals.first + equals.size; ++equal)
      unclaimed += shares[equal] - (is_heir(equal) ? 1 : 0);
    if (unclaimed < clear_share) return std::nullopt;
    if (heirs++ == member) found = mode;
  }
  return found;
}

}  // namespace fieldcast
