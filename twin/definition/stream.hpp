#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/families.hpp"
#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// The random numbers for one purpose. Every draw consumes exactly one uniform number, so runs with
/// the same seed stay synchronised, an antithetic stream mirrors each draw, and the position is the
/// only state.
class Stream {
 public:
  void start(const Randomness& randomness, std::string_view purpose);

  /// In (0, 1).
  double uniform() {
    if (position_ >= ready_) [[unlikely]]
      prepare();
    return shares_[position_++ % batch];
  }
  /// An exponential draw with mean 1, by inversion, computed in batches.
  double exponential() {
    if (position_ >= logs_ready_) [[unlikely]]
      prepare_logs();
    return logs_[position_++ % batch];
  }
  double normal() { return normal_quantile(uniform()); }

  [[nodiscard]] std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position);

  /// For importance sampling: moves every draw by this many standard deviations of a normal score.
  double shift = 0;
  /// The log likelihood ratio of the draws so far, unshifted over shifted.
  double log_weight = 0;

 private:
  static constexpr std::size_t batch = 32;
  void prepare();
  void prepare_logs();

  std::uint64_t position_ = 0;
  std::uint64_t ready_ = 0;  ///< The first position that `shares_` does not hold.
  std::uint64_t logs_ready_ = 0;
  std::array<double, batch> shares_{};
  std::array<double, batch> logs_{};
  std::array<std::uint64_t, 2> key_{};
  bool mirrored_ = false;
};

}  // namespace fieldcast::twin
