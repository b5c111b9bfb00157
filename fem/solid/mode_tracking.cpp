#include "fem/solid/mode_tracking.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

namespace fieldcast::fem {
namespace {

/// Relative gaps in frequency. An irregular mesh splits an equal pair by up to the wider one.
constexpr double equal_gap = 1e-3;
constexpr double close_gap = 2e-2;
/// The share of a shape that a mode must hold. Above a half, no other mode can hold more.
constexpr double clear_share = 0.6;

struct Cluster {
  int first;
  int size;
};

Cluster cluster_around(int mode, const Eigen::VectorXd& eigenvalues, double gap) {
  const auto joined = [&](int upper) {
    return eigenvalues[upper] < eigenvalues[upper - 1] * (1 + 2 * gap);
  };
  int first = mode;
  int last = mode + 1;
  while (first > 0 && joined(first)) --first;
  while (last < eigenvalues.size() && joined(last)) ++last;
  return {first, last - first};
}

Followed follow_one(const Resemblance& resemblance, int mode, double gap) {
  const auto [first, size] = cluster_around(mode, resemblance.reference_eigenvalues, gap);
  const Eigen::MatrixXd across = resemblance.across.middleRows(first, size);
  const Eigen::MatrixXd among = resemblance.among_reference.block(first, first, size, size);
  const Eigen::VectorXd shares =
      across.cwiseProduct(Eigen::MatrixXd(among.ldlt().solve(across))).colwise().sum();

  std::vector<int> heirs(shares.size());
  std::iota(heirs.begin(), heirs.end(), 0);
  std::ranges::stable_sort(heirs, std::greater(), [&](int heir) { return shares[heir]; });
  heirs.resize(size);
  std::ranges::sort(heirs);
  for (const int heir : heirs) {
    // Where frequencies cross, the modes are any mixture of the two shapes.
    const auto equals = cluster_around(heir, resemblance.eigenvalues, equal_gap);
    const auto claims = std::ranges::count_if(heirs, [&](int other) {
      return other >= equals.first && other < equals.first + equals.size;
    });
    if (shares.segment(equals.first, equals.size).sum() <
        static_cast<double>(claims - 1) + clear_share)
      return {.lost = mode, .beyond = size - shares.sum() > clear_share};
  }
  return {.modes = {heirs[mode - first]}};
}

}  // namespace

Followed follow_modes(const Resemblance& resemblance, std::span<const int> wanted) {
  Followed all;
  for (const int mode : wanted) {
    auto one = follow_one(resemblance, mode, equal_gap);
    if (one.lost && !one.beyond) {
      one = follow_one(resemblance, mode, close_gap);
      all.loosely = true;
    }
    if (one.lost) return one;
    const int heir = one.modes[0];
    const bool single = cluster_around(heir, resemblance.eigenvalues, equal_gap).size == 1;
    for (std::size_t i = 0; i < all.modes.size(); ++i)
      if (single && all.modes[i] == heir && wanted[i] != mode) return {.lost = mode};
    all.modes.push_back(heir);
  }
  return all;
}

}  // namespace fieldcast::fem
