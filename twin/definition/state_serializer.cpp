#include "twin/definition/state_serializer.hpp"

#include <algorithm>

namespace fieldcast::twin {

void StateSerializer::append(std::string_view key, double value, Kind kind) {
  saved_->push_back({std::string(key), value, 0, kind});
}

const Detail::Node* StateSerializer::search(std::string_view key) {
  sought_.emplace_back(key);
  for (const Node* node = next_; node != end_; node = node->next())
    if (node->key == key) return node;
  return nullptr;
}

const Detail::Node* StateSerializer::take_number(std::string_view key) {
  const Node* node = take(key);
  if (node != nullptr && node->kind != Kind::number) reject(*node, "a number");
  return node;
}

void StateSerializer::numbers(std::string_view key, std::span<double> values) {
  if (!is_loading()) {
    save_group(key, Kind::list, [&](StateSerializer& items) {
      for (const double value : values) items.append({}, value, Kind::number);
    });
  } else if (const Node* list = take(key)) {
    const std::span items(list + 1, list->next());
    if (list->kind != Kind::list || items.size() != values.size() ||
        std::ranges::any_of(items, [](const Node& item) { return item.kind != Kind::number; }))
      reject(*list, fmt::format("a list of {} numbers", values.size()));
    std::ranges::transform(items, values.begin(), &Node::value);
  }
}

void StateSerializer::streams(Scope& scope) {
  child("streams", [&](StateSerializer& snapshot) {
    for (auto& [name, stream] : scope.streams) {
      auto position = stream.position();
      snapshot.whole(name, position);
      if (is_loading()) stream.seek(position);
    }
  });
}

Place StateSerializer::place() const {
  return parent_ == nullptr ? Place{"state.json"} : parent_->place_of(*node_);
}

Place StateSerializer::place_of(const Node& member) const {
  auto where = place();
  if (node_ != nullptr && node_->kind == Kind::list) {
    int number = 1;
    for (const Node* item = node_ + 1; item != &member; item = item->next()) ++number;
    where.key += fmt::format("[{}]", number);
  } else {
    where.key += (where.key.empty() ? "" : ".") + member.key;
  }
  return where;
}

void StateSerializer::reject_unknown_keys() const {
  for (const Node* node = next_; node != end_; node = node->next())
    if (std::ranges::find(sought_, node->key) == sought_.end())
      throw InputError(place_of(*node), "unknown key. {}",
                       sought_.empty() ? "Remove it." : suggest(node->key, sought_));
}

void StateSerializer::reject(const Node& member, std::string_view expected) const {
  throw InputError(place_of(member), "must be {}.", expected);
}

void StateSerializer::reject_whole(const Node& member, double most) const {
  reject(member, fmt::format("a whole number from 0 to {:.0f}", most));
}

}  // namespace fieldcast::twin
