#pragma once

#include <cstdint>
#include <vector>

namespace fieldcast::twin {

/// A thing that moves through a plant.
struct Part {
  Part* next = nullptr;  ///< In the list that holds it.
  std::uint64_t id = 0;
  double born = 0;
  double entered = 0;  ///< When it came to the object that holds it.
  /// For that object's own use: a rank in a queue, a server, or a position on a belt.
  double mark = 0;
  std::vector<double> attributes;  ///< By Floor::attribute().
};

/// An intrusive singly linked list of parts.
class PartList {
 public:
  [[nodiscard]] Part* front() const { return front_; }
  [[nodiscard]] Part* back() const { return front_ == nullptr ? nullptr : back_; }

  /// A null `previous` means the front.
  void insert_after(Part* previous, Part& part) {
    Part*& link = previous == nullptr ? front_ : previous->next;
    part.next = link;
    link = &part;
    if (part.next == nullptr) back_ = &part;
  }
  void push_back(Part& part) { insert_after(back(), part); }

  Part& remove_after(Part* previous) {
    Part*& link = previous == nullptr ? front_ : previous->next;
    Part& part = *link;
    link = part.next;
    if (back_ == &part) back_ = previous;
    return part;
  }

  /// Takes linear time.
  [[nodiscard]] std::int64_t size() const {
    std::int64_t count = 0;
    for (const Part* part = front_; part != nullptr; part = part->next) ++count;
    return count;
  }
  [[nodiscard]] std::vector<Part*> all() const {
    std::vector<Part*> parts;
    for (Part* part = front_; part != nullptr; part = part->next) parts.push_back(part);
    return parts;
  }

 private:
  Part* front_ = nullptr;
  Part* back_ = nullptr;
};

}  // namespace fieldcast::twin
