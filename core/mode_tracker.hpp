#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

/// Which mode at one point continues each mode of another.
namespace fieldcast {

/// Relative gaps in frequency. An irregular mesh splits an equal pair by up to the wider one.
inline constexpr double equal_gap = 1e-3;
inline constexpr double close_gap = 2e-2;
/// Two modes that never come nearer than this veer and keep their order. Others cross.
inline constexpr double veering_gap = 5e-2;
/// A mode with less of a shape than this share is not coupled to it.
inline constexpr double coupled_share = 0.01;

/// A run of modes whose frequencies are too near for them to have shapes of their own.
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

/// How many reference modes bear on the heirs of those up to `highest`: they, and the next two if
/// these are near enough to pass them narrowly.
[[nodiscard]] inline int references_for(int highest, std::span<const double> eigenvalues) {
  const auto most = std::min<std::ptrdiff_t>(highest + 3, std::ssize(eigenvalues));
  int count = cluster_around(highest, eigenvalues, close_gap).end();
  while (count < most && eigenvalues[count] < 1.5 * eigenvalues[highest]) ++count;
  return count;
}

/// Gives each reference mode an heir of its own, from the products of their shapes alone.
///
/// Along any path between two points, coupled modes keep their order and uncoupled ones pass
/// through each other. So from the lowest up, a reference mode takes the lowest free mode that it
/// is coupled to, and that mode is then eliminated from the higher ones. This is the permutation
/// of the products' Bruhat decomposition: continuation, without solving anywhere on the path.
/// Only the constructor allocates.
class ModeTracker {
 public:
  /// Unless modes may `veer`, each goes on as the one with most of its shape.
  ModeTracker(int references, int modes, bool veer = true)
      : veer_(veer),
        references_(references),
        modes_(modes),
        among_(references * references),
        across_(references * modes),
        rows_(across_.size()),
        unturned_(across_.size()),
        claimed_(modes),
        found_(references),
        trial_(references),
        heirs_(references),
        rivals_(references) {}

  /// To be set before each follow(): products in the mass in which the modes have unit size.
  [[nodiscard]] double& among(int reference, int lower_or_same) {
    return among_[reference * references_ + lower_or_same];
  }
  [[nodiscard]] double& across(int reference, int mode) {
    return across_[reference * modes_ + mode];
  }

  /// Finds the heirs of the reference modes up to `highest`. Eigenvalues ascend.
  void follow(std::span<const double> before, std::span<const double> now, int highest) {
    before_ = before;
    now_ = now;
    orthonormalise();
    constexpr double doubt = 0.015;
    match(highest, doubt, rivals_);
    match(highest, -doubt, trial_);
    match(highest, 0, heirs_);
    for (int i = 0; i < references_; ++i)
      if (rivals_[i] == heirs_[i]) rivals_[i] = trial_[i];
  }

  /// Its rank, or -1 if it is not among the modes given.
  [[nodiscard]] int heir(int reference) const { return heirs_[reference]; }
  /// The heir, unless slightly other shapes would have given another.
  [[nodiscard]] int rival(int reference) const { return rivals_[reference]; }
  /// Whether higher modes than those given could change an heir that was found.
  [[nodiscard]] bool undecided() const { return undecided_; }
  /// Whether close modes could not be told apart, and so kept their order.
  [[nodiscard]] bool loosely() const { return loosely_; }

 private:
  [[nodiscard]] double* row(int reference) { return &rows_[reference * modes_]; }

  /// Makes each reference shape orthonormal to the lower ones, by Cholesky's steps.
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

  /// Turns two shapes in their plane until the `other` has nothing of `mode`.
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

  /// Whether the shape in row `reference` stops at `mode`, rather than passing through it.
  bool stops_at(int reference, int mode, const Cluster& close) {
    const double* shape = row(reference);
    const double left = std::max(1 - std::inner_product(shape, shape + mode, shape, 0.0), 1e-12);
    const double amount = std::abs(shape[mode]) / std::sqrt(left) + lean_;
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

  /// Close modes first find their heirs together, as one subspace. Returns how many they found.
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

  /// The run of equal modes among the `close` ones whose shapes `mode` clearly has, if any.
  [[nodiscard]] Cluster owners_of(int mode, const Cluster& close) const {
    const auto share_in = [&](const Cluster& run) {
      double share = 0;
      for (int i = run.first; i < run.end(); ++i)
        share += std::pow(unturned_[i * modes_ + mode], 2);
      return share;
    };
    const double clear = (0.6 + 2 * lean_) * share_in(close);
    for (int first = close.first; first < close.end();) {
      const auto equals = cluster_around(first, before_, equal_gap);
      if (share_in(equals) >= clear) return equals;
      first = equals.end();
    }
    return {};
  }

  /// Deals the heirs out among `close` modes: by shape where that is clear, and else in order.
  void deal(const Cluster& close, std::span<int> found, std::vector<int>& heirs) {
    const auto give = [&](const Cluster& run, int mode) {
      const auto places = std::span(heirs).subspan(run.first, run.size);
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

  /// `lean` is added to every amount that decides something.
  void match(int highest, double lean, std::vector<int>& heirs) {
    lean_ = lean;
    undecided_ = loosely_ = false;
    rows_ = across_;
    std::fill(claimed_.begin(), claimed_.end(), 0);
    std::fill(heirs.begin(), heirs.end(), -1);
    for (int first = 0; first <= highest;) {
      const auto close = cluster_around(first, before_, close_gap);
      std::copy_n(row(first), close.size * modes_, &unturned_[first * modes_]);
      deal(close, std::span(found_).first(claim(close)), heirs);
      first = close.end();
    }
  }

  bool veer_;
  int references_;
  int modes_;
  std::vector<double> among_;
  std::vector<double> across_;
  std::vector<double> rows_;      ///< The reference shapes, as amounts of the modes.
  std::vector<double> unturned_;  ///< Those of a cluster, before it looked for its heirs.
  std::vector<char> claimed_;
  std::vector<int> found_;
  std::vector<int> trial_;
  std::vector<int> heirs_;
  std::vector<int> rivals_;
  std::span<const double> before_;
  std::span<const double> now_;
  double lean_ = 0;
  bool undecided_ = false;
  bool loosely_ = false;
};

}  // namespace fieldcast
