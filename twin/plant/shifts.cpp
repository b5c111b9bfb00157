#include "twin/plant/shifts.hpp"

#include <cmath>

namespace fieldcast::twin {

void Shifts::read(const Section& object, Floor& floor, const std::string& within) {
  const auto setting = object.find("shifts");
  if (!setting) return;
  const auto section = setting->section();
  period_ = &floor.size(section.at("period"), within, positive);
  for (const auto& shift : section.at("on").list()) {
    const auto items = shift.list();
    if (items.size() != 2 && items.size() != 3)
      throw InputError(shift.place(), "write [start, end], or [start, end, number on duty].");
    shifts_.push_back(
        {&floor.size(items[0], within, non_negative), &floor.size(items[1], within, non_negative),
         items.size() > 2 ? &floor.size(items[2], within, non_negative, true) : nullptr,
         shift.place()});
  }
}

void Shifts::clear(std::int64_t all) {
  all_ = all;
  double reached = 0;
  for (const auto& shift : shifts_) {
    if (is_before(*shift.start, reached) || is_before(*shift.end, *shift.start) ||
        is_before(*period_, *shift.end))
      throw InputError(shift.place,
                       "runs from {:g} to {:g}. List the shifts in order and apart, within the "
                       "period of {:g}; write one that runs over its end as two.",
                       *shift.start, *shift.end, *period_);
    if (shift.number != nullptr && *shift.number > static_cast<double>(all))
      throw InputError(shift.place, "has {} on duty, of only {}.", *shift.number, all);
    reached = *shift.end;
  }
}

std::pair<std::int64_t, CompensatedTime> Shifts::at(double time) const {
  if (period_ == nullptr) return {all_, {never}};
  // Each boundary is always worked out by the same sum, so that rounding cannot skip or repeat it.
  const double cycle = std::floor(time / *period_);
  for (int ahead = -1; ahead <= 2; ++ahead) {
    const double rounded = (cycle + ahead) * *period_;
    const CompensatedTime origin{rounded, std::fma(cycle + ahead, *period_, -rounded)};
    for (const auto& shift : shifts_) {
      if (const auto start = origin.after(*shift.start); is_before(time, start.time))
        return {0, start};
      if (const auto end = origin.after(*shift.end); is_before(time, end.time))
        return {shift.number != nullptr ? std::llround(*shift.number) : all_, end};
    }
  }
  return {0, {never}};
}

double Shifts::most(double all) const {
  double most = period_ == nullptr ? all : 0;
  for (const auto& shift : shifts_)
    most = std::max(most, shift.number != nullptr ? *shift.number : all);
  return most;
}

void Shifts::revise(Engine& engine, Timer& change, std::int64_t on_duty) const {
  if (engine.adjusts() || change.due() == engine.now()) return;
  const auto [number, until] = at(engine.now());
  if (number != on_duty || !is_same_instant(until.time, change.due())) engine.cancel(change);
}

}  // namespace fieldcast::twin
