#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

/// Mode tracking: matches the modes at one design point to those at another.
namespace fieldcast {

/// Relative frequency gaps. An irregular mesh splits a repeated frequency by up to `close_gap`.
inline constexpr double equal_gap = 1e-3;
inline constexpr double close_gap = 2e-2;
/// Modes whose gap stays above this veer and keep their order. Closer modes cross.
inline constexpr double veering_gap = 5e-2;
/// A mode is uncoupled from a shape if their modal assurance criterion is below this.
inline constexpr double coupled_share = 0.01;

/// Consecutive modes whose frequencies are too close for their shapes to be distinct.
struct Cluster {
  int first = 0;
  int size = 0;

  [[nodiscard]] int end() const { return first + size; }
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

/// The number of reference modes needed to track those up to `highest`. It includes up to two more
/// if they are close enough to interact.
[[nodiscard]] inline int references_for(int highest, std::span<const double> eigenvalues) {
  const auto most = std::min<std::ptrdiff_t>(highest + 3, std::ssize(eigenvalues));
  int count = cluster_around(highest, eigenvalues, close_gap).end();
  while (count < most && eigenvalues[count] < 1.5 * eigenvalues[highest]) ++count;
  return count;
}

/// Matches each reference mode to a distinct current mode, from the mass inner products of their
/// shapes. Along any path between two points, coupled modes keep their order and uncoupled modes
/// cross. So, from the lowest up, each reference mode takes the lowest free mode that it is coupled
/// to, and that mode is eliminated from the higher ones. This is the permutation of the products'
/// Bruhat decomposition, and equals continuation without solving along the path. Only the
/// constructor allocates.
class ModeTracker {
 public:
  /// Without `veer`, each reference mode is matched to the mode with the most similar shape.
  ModeTracker(int references, int modes, bool veer = true)
      : veer_(veer),
        references_(references),
        modes_(modes),
        among_(references * references),
        across_(references * modes),
        rows_(across_.size()),
        unrotated_(across_.size()),
        claimed_(modes),
        found_(references),
        trial_(references),
        matches_(references),
        alternatives_(references) {}

  /// Mass inner products to set before each follow(): among() between reference modes, and across()
  /// between reference and current modes. The current modes must be mass-normalised.
  [[nodiscard]] double& among(int reference, int lower_or_same) {
    return among_[reference * references_ + lower_or_same];
  }
  [[nodiscard]] double& across(int reference, int mode) {
    return across_[reference * modes_ + mode];
  }

  /// Tracks the reference modes up to `highest`. The eigenvalues must be ascending.
  void follow(std::span<const double> before, std::span<const double> now, int highest) {
    before_ = before;
    now_ = now;
    orthonormalise();
    constexpr double doubt = 0.015;
    match(highest, doubt, alternatives_);
    match(highest, -doubt, trial_);
    match(highest, 0, matches_);
    for (int i = 0; i < references_; ++i)
      if (alternatives_[i] == matches_[i]) alternatives_[i] = trial_[i];
  }

  /// The index of the mode that continues `reference`, or -1 if it is not among those given.
  [[nodiscard]] int tracked_mode(int reference) const { return matches_[reference]; }
  /// The match that slightly perturbed shapes would give. It equals tracked_mode() if the match is
  /// robust.
  [[nodiscard]] int alternative(int reference) const { return alternatives_[reference]; }
  /// Whether computing more modes could change a match.
  [[nodiscard]] bool undecided() const { return undecided_; }
  /// Whether close modes could not be told apart, and so kept their order.
  [[nodiscard]] bool loosely() const { return loosely_; }

 private:
  [[nodiscard]] double* row(int reference) { return &rows_[reference * modes_]; }

  /// Orthonormalises the reference shapes by Cholesky QR.
  void orthonormalise() {
    for (int i = 0; i < references_; ++i) {
      for (int k = 0; k <= i; ++k) {
        const double rest =
            among(i, k) - std::inner_product(&among(i, 0), &among(i, k), &among(k, 0), 0.0);
        among(i, k) = k < i ? rest / among(k, k) : std::sqrt(std::max(rest, 1e-14 * among(i, i)));
        for (int j = 0; j < modes_; ++j)
          across(i, j) =
              k < i ? across(i, j) - among(i, k) * across(k, j) : across(i, j) / among(i, i);
      }
    }
  }

  /// A Givens rotation of two shapes that zeroes the component of `other` along `mode`.
  void gather(int into, int other, int mode) {
    double* a = row(into);
    double* b = row(other);
    const double length = std::sqrt(a[mode] * a[mode] + b[mode] * b[mode]);
    if (length == 0) return;
    const double cosine = a[mode] / length;
    const double sine = b[mode] / length;
    for (int j = 0; j < modes_; ++j) {
      const double turned = cosine * a[j] + sine * b[j];
      b[j] = cosine * b[j] - sine * a[j];
      a[j] = turned;
    }
  }

  /// Whether the shape in row `reference` veers at `mode`, rather than crossing it.
  bool stops_at(int reference, int mode, const Cluster& close) {
    const double* shape = row(reference);
    const double left = std::max(1 - std::inner_product(shape, shape + mode, shape, 0.0), 1e-12);
    const double amount = std::abs(shape[mode]) / std::sqrt(left) + bias_;
    if (amount < std::sqrt(coupled_share)) return false;
    const double share = amount * amount;
    if (share >= 0.5 || !veer_) return share >= 0.5;

    // Two modes whose gaps are a before and b now, and whose shapes have turned by an angle, were
    // nearest at sin(2 angle) / (1/a + 1/b). Gaps are logarithms of ratios of eigenvalues.
    double nearness = 2 * std::sqrt(share * (1 - share)) / (2 * veering_gap);
    for (int other = close.end(); other < references_; ++other)
      nearness -= std::pow(row(other)[mode], 2) / (1 - share) /
                  std::log(before_[other] / before_[reference]);
    if (nearness <= 0) return false;
    const double reach = now_[mode] * std::exp(1 / nearness);
    double within = 0;
    for (int j = mode + 1; j < modes_ && now_[j] < reach; ++j) within += shape[j] * shape[j];
    if (within > (left - shape[mode] * shape[mode]) / 2) return false;
    undecided_ = undecided_ || now_[modes_ - 1] < reach;
    return true;
  }

  /// Matches a cluster of close modes as one subspace. Returns the number of modes matched.
  int claim(const Cluster& close) {
    int count = 0;
    for (int mode = 0; mode < modes_ && count < close.size; ++mode) {
      if (claimed_[mode] != 0) continue;
      const int next = close.first + count;
      for (int other = next + 1; other < close.end(); ++other) gather(next, other, mode);
      if (!stops_at(next, mode, close)) continue;
      for (int other = close.end(); other < references_; ++other) gather(next, other, mode);
      claimed_[mode] = 1;
      found_[count++] = mode;
    }
    return count;
  }

  /// The group of repeated modes within `close` whose shapes `mode` clearly has, if any.
  [[nodiscard]] Cluster owners_of(int mode, const Cluster& close) const {
    const auto share_in = [&](const Cluster& run) {
      double share = 0;
      for (int i = run.first; i < run.end(); ++i)
        share += std::pow(unrotated_[i * modes_ + mode], 2);
      return share;
    };
    const double clear = (0.6 + 2 * bias_) * share_in(close);
    for (int first = close.first; first < close.end();) {
      const auto equals = cluster_around(first, before_, equal_gap);
      if (share_in(equals) >= clear) return equals;
      first = equals.end();
    }
    return {};
  }

  /// Assigns the matched modes within a cluster: by shape where that is clear, and otherwise in
  /// order.
  void assign(const Cluster& close, std::span<int> found, std::vector<int>& matches) {
    const auto give = [&](const Cluster& run, int mode) {
      const auto places = std::span(matches).subspan(run.first, run.size);
      const auto vacant = std::find(places.begin(), places.end(), -1);
      if (vacant != places.end()) *vacant = mode;
      return vacant != places.end();
    };
    for (int& mode : found)
      if (give(owners_of(mode, close), mode)) mode = -1;
    for (const int mode : found) {
      if (mode < 0) continue;
      give(close, mode);
      loosely_ = true;
      undecided_ = undecided_ || std::ssize(found) < close.size;
    }
  }

  /// `bias` biases every threshold test, to probe how robust the match is.
  void match(int highest, double bias, std::vector<int>& matches) {
    bias_ = bias;
    undecided_ = loosely_ = false;
    rows_ = across_;
    std::fill(claimed_.begin(), claimed_.end(), 0);
    std::fill(matches.begin(), matches.end(), -1);
    for (int first = 0; first <= highest;) {
      const auto close = cluster_around(first, before_, close_gap);
      std::copy_n(row(first), close.size * modes_, &unrotated_[first * modes_]);
      assign(close, std::span(found_).first(claim(close)), matches);
      first = close.end();
    }
  }

  bool veer_;
  int references_;
  int modes_;
  std::vector<double> among_;
  std::vector<double> across_;
  std::vector<double> rows_;       ///< The reference shapes, in the basis of the current modes.
  std::vector<double> unrotated_;  ///< A cluster's rows before the Givens rotations.
  std::vector<char> claimed_;
  std::vector<int> found_;
  std::vector<int> trial_;
  std::vector<int> matches_;
  std::vector<int> alternatives_;
  std::span<const double> before_;
  std::span<const double> now_;
  double bias_ = 0;
  bool undecided_ = false;
  bool loosely_ = false;
};

}  // namespace fieldcast
