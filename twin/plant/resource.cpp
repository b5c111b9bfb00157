#include <utility>
#include "twin/plant/machine.hpp"

namespace fieldcast::twin {

void Needs::read(const Section& section, Floor& floor, const std::string& within, Machine& user) {
  const auto setting = section.find("needs");
  if (!setting) return;
  for (const auto& [name, units] : setting->section().entries()) {
    auto* resource = dynamic_cast<Resource*>(&floor.find(name, within, units.place()));
    if (resource == nullptr)
      throw InputError(units.place(), "'{}' is not a Resource. Name one that is.", name);
    if (std::ranges::count(resource->users, &user) == 0) resource->users.push_back(&user);
    needs_.push_back({resource, &floor.size(units, within, non_negative, true), units.place()});
  }
}

void Needs::check() const {
  for (const auto& need : needs_)
    if (*need.units > need.resource->most_on_duty())
      throw InputError(need.place,
                       "is {}, but '{}' never has more than {}, so it would wait forever.",
                       *need.units, need.resource->name, need.resource->most_on_duty());
}

bool Needs::are_free() const {
  return std::ranges::all_of(needs_, [](const Need& need) {
    return *need.units == 0 || *need.units <= need.resource->free();
  });
}

void Needs::take() const {
  for (const auto& need : needs_) need.resource->use(*need.units);
}

void Needs::restore() const {
  for (const auto& need : needs_) need.resource->restore(*need.units);
}

void Needs::give_back() const {
  for (const auto& need : needs_) need.resource->use(-*need.units);
}

void Needs::offer() const {
  for (const auto& need : needs_) need.resource->offer();
}

Resource::Resource(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where),
      shift_change_(
          floor.engine.add_timer<&Resource::change_shift>(*this, full_name, "shift", stopping)) {
  add_statistic("in_use", [this] { return in_use_; });
  add_statistic("utilisation", [this] { return load(); });
}

void Resource::read(const Section& section) {
  capacity_ = &whole_size(section, "capacity", 1, 1);
  shifts_.read(section, floor_, namespace_of(name));
}

void Resource::clear() {
  in_use_ = 0;
  shifts_.clear(static_cast<std::int64_t>(*capacity_));
  on_duty_ = shifts_.at(floor_.now()).first;
}

void Resource::reset_statistics() {
  since_ = floor_.now();
  time_used_ = time_present_ = 0;
}

void Resource::visit(StateSerializer& snapshot) {
  // The machines take their units again as they are loaded.
  snapshot.whole("on_duty", on_duty_);
  snapshot.number("since", since_);
  snapshot.number("time_used", time_used_);
  snapshot.number("time_present", time_present_);
  floor_.visit(snapshot, shift_change_, "shift");
  if (snapshot.is_loading()) shifts_.revise(floor_.engine, shift_change_, on_duty_);
}

void Resource::begin() {
  if (shift_change_.pending()) return;
  const auto [number, until] = shifts_.at(floor_.now());
  if (number != on_duty_) use(0);
  on_duty_ = number;
  floor_.engine.schedule_at(shift_change_, until);
}

void Resource::change_shift() {
  begin();
  offer();
}

double Resource::present() const { return std::max(static_cast<double>(on_duty_), in_use_); }

void Resource::use(double units) {
  const double span = floor_.now() - std::exchange(since_, floor_.now());
  time_used_ += in_use_ * span;
  time_present_ += present() * span;
  in_use_ += units;
}

void Resource::offer() {
  std::vector<Machine::Server*> queue;
  for (const Machine* user : users)
    for (auto* server : user->servers())
      if (server->asked != never) queue.push_back(server);
  std::ranges::stable_sort(queue, {}, [](const Machine::Server* server) {
    return std::pair(server->machine->priority(), server->asked);
  });
  for (auto* server : queue)
    if (free() > 0) server->machine->proceed(*server);
}

double Resource::load() const {
  const double span = floor_.now() - since_;
  const double used = time_used_ + in_use_ * span;
  return used > 0 ? used / (time_present_ + present() * span) : 0;
}

}  // namespace fieldcast::twin
