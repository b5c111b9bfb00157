#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks {

/// Which motions each node of a deck has, and the equations between them.
class Freedoms {
 public:
  explicit Freedoms(const Deck& deck);

  /// Whether the model has a node at all.
  [[nodiscard]] bool is_used(int node) const { return kinds_[node] != Kind::unused; }
  [[nodiscard]] bool is_in_element(int node) const { return kinds_[node] > Kind::joint; }
  [[nodiscard]] bool rotates(int node) const {
    return kinds_[node] == Kind::bending || extra_[node];
  }
  /// The nodes that only joints hold.
  [[nodiscard]] std::vector<int> free_nodes() const;
  /// The nodes that rotate although no shell or beam has them.
  [[nodiscard]] std::vector<int> reference_nodes() const;

  /// Whether a link makes one rigid body of its nodes.
  [[nodiscard]] bool is_whole(const RigidLink& link) const;
  /// The deck's own equations, and those of the other links between nodes.
  [[nodiscard]] const std::vector<std::vector<Term>>& equations() const { return equations_; }

  /// Directions of a node in which nothing is stiff. The first `count` of the `axes` are those.
  struct Slack {
    int node = 0;
    bool of_rotation = false;
    Axes axes;
    int count = 0;
  };
  /// What a solver must hold beside the `supports`, as Nastran's AUTOSPC does.
  [[nodiscard]] std::vector<Slack> slack(std::span<const Support> supports) const;

 private:
  /// The stiffest kind of element at a node.
  enum class Kind : std::uint8_t { unused, joint, rod, solid, bending };

  void add_reference(int node, bool must_rotate);
  [[nodiscard]] std::vector<std::vector<Term>> equations_of(const RigidLink& link) const;
  void add_equations(const DistributingLink& link);

  const Deck& deck_;
  std::vector<Kind> kinds_;
  std::vector<bool> extra_;
  std::vector<std::vector<Term>> equations_;
};

}  // namespace fieldcast::decks
