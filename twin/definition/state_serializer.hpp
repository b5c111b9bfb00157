#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "twin/definition/formula.hpp"
#include "twin/detail.hpp"

namespace fieldcast::twin {

/// Saves a model's state to a Detail or loads it from one, so that one function describes the state
/// for both. On loading, an absent key leaves its value unchanged, and an unknown key is an
/// InputError. Keys may come in any order, but loading is fastest in the order of saving, so save
/// optional keys last.
class StateSerializer {
 public:
  [[nodiscard]] static Detail save(const auto& visit) {
    std::vector<Node> nodes;
    StateSerializer snapshot(&nodes);
    visit(snapshot);
    return Detail(std::move(nodes));
  }
  static void load(const Detail& detail, const auto& visit) {
    if (detail.empty()) return;
    const auto nodes = detail.nodes();
    StateSerializer snapshot(nullptr, nullptr, nodes.data(), nodes.data() + nodes.size());
    visit(snapshot);
    snapshot.finish();
  }

  [[nodiscard]] bool is_loading() const { return saved_ == nullptr; }
  [[nodiscard]] Place place() const;

  /// Returns whether a value was loaded. Set `any` to allow infinity and NaN.
  [[gnu::always_inline]] bool number(std::string_view key, double& value, bool any = false) {
    const Node* node = exchange(key, value);
    if (node == nullptr) return false;
    if (!any && !std::isfinite(node->value)) [[unlikely]]
      reject(*node, "a finite number");
    value = node->value;
    return true;
  }
  template <class Whole>
  [[gnu::always_inline]] void whole(std::string_view key, Whole& value, double most = 0x1p53) {
    if (const Node* node = exchange(key, static_cast<double>(value)))
      value = static_cast<Whole>(whole_in(*node, most));
  }
  /// A list that must keep its size.
  void numbers(std::string_view key, std::span<double> values);

  [[gnu::always_inline]] void child(std::string_view key, const auto& visit) {
    if (!is_loading()) {
      if (save_group(key, Kind::object, visit) == 0) saved_->pop_back();
    } else if (const Node* node = take(key)) {
      load_object(*node, visit);
    }
  }
  /// Saves `count` items, or loads as many as there are. A number stands for so many empty items.
  void list(std::string_view key, std::size_t count, const auto& visit) {
    std::size_t i = 0;
    const auto visit_item = [&](StateSerializer& item) { visit(item, i); };
    if (!is_loading()) {
      if (count > 0)
        save_group(key, Kind::list, [&](StateSerializer& items) {
          for (; i < count; ++i) items.save_group({}, Kind::object, visit_item);
        });
    } else if (const Node* node = take(key)) {
      StateSerializer items(this, node, node + 1, node->next());
      if (node->kind == Kind::object) [[unlikely]]
        reject(*node, "a list, or a count");
      if (node->kind == Kind::number)
        for (count = whole_in(*node, 1e6); i < count; ++i) visit_item(items);
      for (const Node* item = node + 1; item != node->next(); item = item->next(), ++i)
        items.load_object(*item, visit_item);
    }
  }
  /// Saves or loads each random stream's position. The seed is not saved.
  void streams(Scope& scope);

 private:
  using Node = Detail::Node;
  using Kind = Detail::Kind;

  explicit StateSerializer(std::vector<Node>* saved) : saved_(saved) {}
  StateSerializer(const StateSerializer* parent, const Node* node, const Node* first,
                  const Node* end)
      : parent_(parent), node_(node), next_(first), end_(end) {}

  /// Saves `value`, or else finds the number to load.
  [[gnu::always_inline]] const Node* exchange(std::string_view key, double value) {
    if (!is_loading()) {
      append(key, value, Kind::number);
      return nullptr;
    }
    // Unlike take(), this need not wait for the node to say where the next one is.
    if (next_ != end_ && next_->kind == Kind::number && next_->key == key) [[likely]]
      return next_++;
    return take_number(key);
  }
  [[gnu::always_inline]] const Node* take(std::string_view key) {
    if (next_ == end_) return nullptr;
    if (next_->key == key) [[likely]]
      return std::exchange(next_, next_->next());
    return search(key);
  }
  [[nodiscard]] std::int64_t whole_in(const Node& node, double most) const {
    if (!(node.value >= 0 && node.value <= most) || node.value != std::floor(node.value))
        [[unlikely]]
      reject_whole(node, most);
    return static_cast<std::int64_t>(node.value);
  }

  /// Returns the number of nodes in the group.
  std::uint32_t save_group(std::string_view key, Kind kind, const auto& visit) {
    append(key, 0, kind);
    const auto first = saved_->size();
    visit(*this);
    return (*saved_)[first - 1].descendants = static_cast<std::uint32_t>(saved_->size() - first);
  }
  void load_object(const Node& node, const auto& visit) const {
    if (node.kind != Kind::object) [[unlikely]]
      reject(node, "an object");
    StateSerializer inner(this, &node, &node + 1, node.next());
    visit(inner);
    inner.finish();
  }
  void finish() const {
    if (next_ != end_) [[unlikely]]
      reject_unknown_keys();
  }

  void append(std::string_view key, double value, Kind kind);
  const Node* search(std::string_view key);
  const Node* take_number(std::string_view key);
  void reject_unknown_keys() const;
  [[nodiscard]] Place place_of(const Node& member) const;
  [[noreturn]] void reject(const Node& member, std::string_view expected) const;
  [[noreturn]] void reject_whole(const Node& member, double most) const;

  std::vector<Node>* saved_ = nullptr;
  const StateSerializer* parent_ = nullptr;
  const Node* node_ = nullptr;
  const Node* next_ = nullptr;  ///< The first member that has not been read.
  const Node* end_ = nullptr;
  std::vector<std::string> sought_;  ///< The keys that were requested out of order.
};

}  // namespace fieldcast::twin
