#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fieldcast::twin {

/// What a model remembers beside its values, such as parts and pending events: a tree of named
/// numbers. It is stored and written by hand as JSON, but held flat, so that a model takes it up
/// in one pass. Copies share it.
class Detail {
 public:
  enum class Kind : std::uint8_t { number, object, list };
  struct Node {
    std::string key;  ///< Empty in a list.
    double value = 0;
    /// The number of nodes below this one, which follow it directly.
    std::uint32_t descendants = 0;
    Kind kind = Kind::number;

    [[nodiscard]] const Node* next() const { return this + 1 + descendants; }
  };

  Detail() = default;
  /// The members of the outermost object.
  explicit Detail(std::vector<Node> nodes)
      : nodes_(std::make_shared<const std::vector<Node>>(std::move(nodes))) {}
  [[nodiscard]] static Detail parse(std::string_view json);

  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::span<const Node> nodes() const {
    return nodes_ ? *nodes_ : std::span<const Node>();
  }
  [[nodiscard]] bool empty() const { return nodes().empty(); }

  friend bool operator==(const Detail& a, const Detail& b) { return a.json() == b.json(); }

 private:
  std::shared_ptr<const std::vector<Node>> nodes_;
};

}  // namespace fieldcast::twin
