#include "twin/plant/library.hpp"

namespace fieldcast::twin {

Buffer::Buffer(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where) {
  add_flow_statistics();
}

void Buffer::read(const Section& section) {
  Object::read(section);
  capacity_ = &whole_size(section, "capacity", 0, 1e18);
  initial_ = &whole_size(section, "initial", 0, 0);
  if (const auto rank = section.find("rank")) rank_ = formula(*rank, "rank");
}

void Router::read(const Section& section) {
  Object::read(section);  // NOLINT(bugprone-parent-virtual-call): it has none of a buffer's keys.
  capacity_ = initial_ = &floor_.size(0);
}

void Buffer::clear() {
  Object::clear();
  is_passage_ = is_selective_ = *capacity_ == 0;
  room_ = is_passage_ ? 1 : static_cast<std::int64_t>(*capacity_);
  if (*initial_ > *capacity_)
    throw InputError(place, "begins with {} parts but has room for {}.", *initial_, *capacity_);
  if (is_passage_ && acts_before_routing())
    throw InputError(place, R"(has no place, so it chooses a route before the part enters. Move )"
                            R"(its actions to "on_done" of the object before it.)");
}

void Buffer::stock() {
  for (auto left = static_cast<std::int64_t>(*initial_); left > 0; --left) {
    Part& part = floor_.make_part();
    enter(part, floor_.now());
    --room_;
    finish_with(part);
    queue(part);
  }
}

void Buffer::visit(StateSerializer& snapshot) {
  Object::visit(snapshot);
  floor_.visit(snapshot, ready_, "parts");
  if (!snapshot.is_loading()) return;
  restore_count(ready_.size());
  if (is_passage_ && count() > 0)
    throw InputError(snapshot.place(), "holds {} parts, but has no place. Give it one.", count());
  room_ -= count();
}

bool Buffer::wants(Part& part, Object& /*from*/) {
  onward_ = next_for(part);
  if (onward_ == nullptr) refuse_passage();
  return onward_ != nullptr;
}

void Buffer::arrive(Part& part, Object& /*from*/) {
  --room_;
  finish_with(part);
  if (is_passage_) {
    hand_over(part, *onward_);
    // Its choice may have moved on, and so have freed someone else.
    if (is_blocked_) push();
  } else {
    queue(part);
    if (!is_blocked_ || rank_) push();
  }
}

inline void Buffer::queue(Part& part) {
  Part* previous = ready_.back();
  if (rank_) {
    floor_.current = &part;
    part.mark = rank_->within({});
    if (previous != nullptr && previous->mark > part.mark) {
      previous = nullptr;
      for (Part* other = ready_.front(); other->mark <= part.mark; other = other->next)
        previous = other;
    }
  }
  ready_.insert_after(previous, part);
}

}  // namespace fieldcast::twin
