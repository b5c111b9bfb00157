#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace fieldcast {

/// A counter-based random stream (Philox). Streams that differ in seed, purpose or index are
/// independent. The draws are the same with every standard library, unlike <random>'s.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

  std::uint64_t bits();
  /// In (0, 1).
  double uniform();
  double normal();
  /// A whole number in [0, count).
  std::size_t below(std::size_t count);

  template <typename T>
  void shuffle(std::span<T> items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::array<std::uint64_t, 2> key_;
  std::uint64_t index_;
  std::uint64_t drawn_ = 0;
  std::array<std::uint64_t, 4> block_{};
};

}  // namespace fieldcast
