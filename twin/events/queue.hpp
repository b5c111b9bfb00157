#pragma once

#include <deque>
#include <optional>

#include "core/error.hpp"
#include "twin/events/process.hpp"

namespace fieldcast::twin {

/// Passes items between processes, first in, first out.
template <class Item>
class Queue {
 public:
  explicit Queue(const std::string& name,
                 std::size_t capacity = std::numeric_limits<std::size_t>::max())
      : capacity_(capacity),
        getters_{"an item from '" + name + "'"},
        putters_{"room in '" + name + "'"} {}

  struct Put : Wait {
    std::optional<Item> item;  ///< While it waits for room.
  };
  struct Get : Wait {
    std::optional<Item> await_resume() { return std::move(item); }
    std::optional<Item> item;
  };

  /// Awaiting it gives Wake::done once the item is in. Otherwise the item is dropped.
  [[nodiscard]] Put put(Item item, double timeout = never) {
    if (!getters_.waits.empty()) {
      auto& getter = static_cast<Get&>(getters_.waits.front());
      getter.item = std::move(item);
      getter.end();
    } else if (items_.size() < capacity_) {
      items_.push_back(std::move(item));
    } else {
      return {Wait(&putters_, timeout), std::move(item)};
    }
    return {};
  }

  /// Awaiting it gives the item, or nothing after a timeout or an interrupt.
  [[nodiscard]] Get get(double timeout = never) {
    if (!putters_.waits.empty()) {
      auto& putter = static_cast<Put&>(putters_.waits.front());
      items_.push_back(std::move(*putter.item));
      putter.end();
    }
    if (items_.empty()) return {Wait(&getters_, timeout), std::nullopt};
    Get got{Wait(), std::move(items_.front())};
    items_.pop_front();
    return got;
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  std::size_t capacity_;
  std::deque<Item> items_;
  WaitList getters_;
  WaitList putters_;
};

/// A counting semaphore: identical units that processes take and release.
class Pool {
 public:
  Pool(const std::string& name, int units)
      : units_(units), free_(units), takers_{"a unit of '" + name + "'"} {}

  /// The process holds a unit only if awaiting this gives Wake::done.
  [[nodiscard]] Wait take(double timeout = never, int priority = 0) {
    if (free_ == 0) return {&takers_, timeout, priority};
    --free_;
    return {};
  }

  void give_back() {
    if (free_ == units_) throw WorkError("{} was given back without being taken.", takers_.what);
    if (takers_.waits.empty())
      ++free_;
    else
      takers_.waits.front().end();
  }

  [[nodiscard]] int free() const { return free_; }

 private:
  int units_;
  int free_;
  WaitList takers_;
};

}  // namespace fieldcast::twin
