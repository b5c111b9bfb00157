#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

namespace fieldcast::twin {

class Timer;

/// The future event list. The earliest events are in a small binary heap. When there are many, the
/// rest wait unsorted in radix buckets of growing width, which keeps memory access sequential.
class EventCalendar {
 public:
  struct Entry {
    Entry() = default;
    Entry(double at, std::uint64_t rank, Timer* whose)
        : bits(std::bit_cast<std::uint64_t>(at + 0.0)), order(rank), timer(whose) {}

    [[nodiscard]] double time() const { return std::bit_cast<double>(bits); }
    [[nodiscard]] bool before(const Entry& other) const {
      return bits < other.bits + static_cast<std::uint64_t>(order < other.order);
    }

    /// Copies word by word, since a wide load of freshly stored words would stall store forwarding.
    void set(const Entry& other) {
      bits = other.bits;
      timer = other.timer;
      order = other.order;
    }

    /// The bit pattern of the time. Non-negative doubles sort as their bits do.
    std::uint64_t bits;
    std::uint64_t order;
    Timer* timer;
  };

  [[nodiscard]] std::size_t size() const { return near_ + binned_; }
  [[nodiscard]] bool empty() const { return near_ == 0; }
  [[nodiscard]] bool is_large() const { return binned_ > 0; }
  [[nodiscard]] const Entry& first() const { return heap_[0]; }

  void push(const Entry& entry) {
    if (entry.bits > last_near_ || near_ == heap_.size()) [[unlikely]]
      push_far(entry.bits, entry.order, entry.timer);
    else
      rise(near_++, entry);
  }

  void pop() {
    if (binned_ > 0 && near_ < few) [[unlikely]]
      refill();
    if (--near_ == 0) return;
    if (near_ == 1) return heap_[0].set(heap_[1]);
    // The last entry belongs near the bottom, so the hole goes there first, with no branch to
    // guess.
    std::size_t hole = 0;
    for (std::size_t child = 1; child < near_; child = 2 * hole + 1) {
      child += static_cast<std::size_t>(heap_[child + 1].before(heap_[child]));
      if (child == near_) break;
      heap_[hole].set(heap_[child]);
      hole = child;
    }
    rise(hole, Entry(heap_[near_]));
  }

  /// Whether an entry may be later than `after`, and no later than `until`.
  [[nodiscard]] bool may_hold_between(double after, double until, std::size_t below = 0) const;
  void remove_if(const std::function<bool(const Entry&)>& unwanted);

 private:
  static constexpr std::uint64_t all_times = ~std::uint64_t{0};
  /// The heap is topped up this early, to give the timers of its entries time to reach the cache.
  static constexpr std::size_t few = 12;
  static constexpr int digit_bits = 6;
  static constexpr int levels = 11;

  void rise(std::size_t hole, const Entry& entry) {
    for (; hole > 0 && entry.before(heap_[(hole - 1) / 2]); hole = (hole - 1) / 2)
      heap_[hole].set(heap_[(hole - 1) / 2]);
    heap_[hole].set(entry);
  }
  /// Takes the entry in pieces, so that the usual path can keep it in registers.
  void push_far(std::uint64_t bits, std::uint64_t order, Timer* timer);
  void bin(const Entry& entry);
  void refill();
  std::vector<Entry> take_all();

  std::vector<Entry> heap_;
  std::size_t near_ = 0;  ///< Entries in the heap. Never zero while any are binned.
  std::size_t binned_ = 0;
  std::uint64_t last_near_ = all_times;  ///< The latest time that belongs in the heap.
  /// By the highest digit in which a time differs from `last_near_`, and by that digit's value.
  std::vector<std::vector<Entry>> bins_;
  std::array<std::uint64_t, levels> filled_{};  ///< A bit for each bin that holds something.
};

}  // namespace fieldcast::twin
