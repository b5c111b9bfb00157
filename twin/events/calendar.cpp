#include "twin/events/calendar.hpp"

#include <algorithm>
#include <utility>

namespace fieldcast::twin {
namespace {

/// The number of entries at which the buckets come into use.
constexpr std::size_t first_heap = 256;
/// A bucket with at most this many entries moves to the heap whole.
constexpr std::size_t small_bin = 48;

}  // namespace

void EventCalendar::push_far(std::uint64_t bits, std::uint64_t order, Timer* timer) {
  const Entry entry(std::bit_cast<double>(bits), order, timer);
  if (entry.bits > last_near_) {
    if (near_ > 0) return bin(entry);
    last_near_ = all_times;
  } else if (near_ >= first_heap && near_ > binned_) {
    // Only the earliest instant stays. A heap that outgrows the bins pays for binning all afresh.
    const auto earliest = std::min(first().bits, entry.bits);
    const auto entries = take_all();
    bins_.resize(levels << digit_bits);
    heap_.resize(std::max(heap_.size(), 2 * entries.size()));
    last_near_ = earliest;
    for (const auto& other : entries) other.bits > earliest ? bin(other) : rise(near_++, other);
    heap_.resize(std::max(first_heap, 2 * near_));
    if (entry.bits > earliest) return bin(entry);
  }
  if (near_ == heap_.size()) heap_.resize(std::max(first_heap, 2 * near_));
  rise(near_++, entry);
}

void EventCalendar::bin(const Entry& entry) {
  const auto level = (std::bit_width(entry.bits ^ last_near_) - 1) / digit_bits;
  const auto digit = (entry.bits >> (level * digit_bits)) % 64;
  auto& entries = bins_[level * 64 + digit];
  entries.push_back(entry);
  // So many bins fill at once that the processor does not see where each is heading.
  __builtin_prefetch(entries.data() + std::min(entries.size() + 8, entries.capacity()), 1);
  filled_[level] |= std::uint64_t{1} << digit;
  ++binned_;
}

void EventCalendar::refill() {
  while (near_ < few && binned_ > 0) {
    std::size_t level = 0;
    while (filled_[level] == 0) ++level;
    auto& entries = bins_[level * 64 + std::countr_zero(filled_[level])];
    filled_[level] &= filled_[level] - 1;
    binned_ -= entries.size();
    const auto span = (std::uint64_t{1} << (level * digit_bits)) - 1;
    last_near_ = entries.size() <= small_bin ? entries[0].bits | span : entries[0].bits & ~span;
    for (const auto& entry : entries) {
      if (entry.bits > last_near_) {
        bin(entry);
        continue;
      }
      if (near_ == heap_.size()) heap_.resize(2 * near_);
      __builtin_prefetch(entry.timer);
      __builtin_prefetch(reinterpret_cast<const char*>(entry.timer) + 32);
      rise(near_++, entry);
    }
    entries.clear();
    // Each bin is large only once in a while, so together they would hoard memory.
    if (entries.capacity() > binned_ / 16 + 4 * small_bin) entries.shrink_to_fit();
  }
}

std::vector<EventCalendar::Entry> EventCalendar::take_all() {
  std::vector<Entry> entries(heap_.begin(), heap_.begin() + static_cast<std::ptrdiff_t>(near_));
  for (std::size_t level = 0; level < levels; ++level)
    for (auto& filled = filled_[level]; filled != 0; filled &= filled - 1) {
      const auto taken = std::exchange(bins_[level * 64 + std::countr_zero(filled)], {});
      entries.insert(entries.end(), taken.begin(), taken.end());
    }
  near_ = binned_ = 0;
  last_near_ = all_times;
  return entries;
}

bool EventCalendar::may_hold_between(double after, double until, std::size_t below) const {
  if (binned_ > 0 && std::bit_cast<std::uint64_t>(until) > last_near_) return true;
  if (below >= near_ || heap_[below].time() > until) return false;
  return heap_[below].time() > after || may_hold_between(after, until, 2 * below + 1) ||
         may_hold_between(after, until, 2 * below + 2);
}

void EventCalendar::remove_if(const std::function<bool(const Entry&)>& unwanted) {
  for (const auto& entry : take_all())
    if (!unwanted(entry)) push(entry);
}

}  // namespace fieldcast::twin
