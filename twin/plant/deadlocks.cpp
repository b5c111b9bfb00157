#include "twin/plant/deadlocks.hpp"

#include <fmt/ranges.h>

#include "twin/plant/library.hpp"

namespace fieldcast::twin {

bool Deadlocks::has_way_out(Object& object, Part& part) const {
  const auto is_open = [&](Object* next) {
    return next->is_passage_ ? has_way_out(*next, part) : !stuck_.contains(next);
  };
  Object* chosen = object.chosen_for(part);
  return chosen != nullptr ? is_open(chosen) : std::ranges::any_of(object.successors, is_open);
}

bool Deadlocks::stands_still() const {
  return std::ranges::none_of(floor_.objects, [](const auto& object) {
    // Once a source has run out, what is left over is unfinished work and no fault.
    const auto* source = dynamic_cast<const PartSource*>(object.get());
    return object->is_active() || (source != nullptr && source->is_exhausted());
  });
}

void Deadlocks::check() {
  std::vector<Object*> blocked;
  for (const auto& object : floor_.objects)
    if (object->is_blocked_ && !object->is_passage_) blocked.push_back(object.get());
  if (blocked.empty()) return;

  // Suppose that all who are full and blocked stay so, and let off each that has a way out.
  for (const Object* object : blocked)
    if (object->is_jammed()) stuck_.insert(object);
  const auto is_let_off = [&](Object* object) {
    if (!stuck_.contains(object)) return false;
    for (Part* part = object->ready_.front(); part != nullptr;
         part = object->overtakes_ ? part->next : nullptr)
      if (has_way_out(*object, *part)) return stuck_.erase(object) > 0;
    return false;
  };
  while (std::count_if(blocked.rbegin(), blocked.rend(), is_let_off) > 0) {
  }
  const bool is_circle = !stuck_.empty();
  if (!is_circle && !stands_still()) return;

  std::vector<std::string> waits;
  double since = 0;
  for (Object* object : blocked) {
    if (is_circle && !stuck_.contains(object)) continue;
    since = std::max(since, object->blocked_since_);
    const Object* next = object->chosen_for(*object->ready_.front());
    if (waits.size() < 10)
      waits.push_back(fmt::format("'{}' waits for '{}'", object->name,
                                  (next != nullptr ? next : object->successors[0])->name));
  }
  throw WorkError("deadlock since time {:g}: {}. {}", since, fmt::join(waits, ", "),
                  is_circle ? "Add room to that circle, or let fewer parts into it."
                            : "Nothing else moves. See that each assembly can get all its parts.");
}

void Deadlocks::reject_circle_of_passages(const Floor& floor) {
  std::map<const Object*, bool> is_done;
  const std::function<void(const Object&)> walk = [&](const Object& object) {
    if (!object.is_passage_) return;
    const auto [seen, is_new] = is_done.try_emplace(&object, false);
    if (!is_new && !seen->second)
      throw InputError(object.place,
                       "is in a circle of objects that have no place. Give one a place.");
    if (!is_new) return;
    for (const Object* next : object.successors) walk(*next);
    seen->second = true;
  };
  for (const auto& object : floor.objects) walk(*object);
}

}  // namespace fieldcast::twin
