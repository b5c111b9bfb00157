#pragma once

#include <span>
#include <vector>

namespace fieldcast {

/// The proper orthogonal decomposition of snapshots that arrive one by one. It holds the basis and
/// a few snapshots, however many there are.
class StreamedPod {
 public:
  struct Basis {
    std::vector<double> modes;      ///< Orthonormal, one after another.
    std::vector<double> strengths;  ///< The singular values, in descending order.
    double energy = 0;              ///< The sum of the squares of all snapshots.
  };

  /// Modes whose singular value is below `noise`, or a millionth of the first, are dropped.
  StreamedPod(std::size_t size, std::size_t most_modes, double noise = 0)
      : size_(size), most_modes_(most_modes), noise_(noise) {}

  void add(std::span<const double> snapshot);
  /// The basis of the snapshots added so far.
  [[nodiscard]] Basis basis();

  /// How many vectors of a snapshot's size it holds.
  [[nodiscard]] std::size_t held() const { return columns_.size() / size_; }

 private:
  void compress();

  std::size_t size_, most_modes_;
  double noise_;
  double energy_ = 0;
  std::vector<double> columns_;  ///< The modes times their strengths, and then the new snapshots.
  std::vector<double> strengths_;
};

}  // namespace fieldcast
