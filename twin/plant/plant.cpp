#include "twin/plant/plant.hpp"

#include "twin/plant/deadlocks.hpp"
#include "twin/plant/library.hpp"

namespace fieldcast::twin {

void Plant::clear(double instant) {
  floor_.clear(instant);
  warm_at_ = warm_up_ > 0 ? instant + warm_up_ : -HUGE_VAL;
  floor_.measure();
  for (const auto& object : floor_.objects) object->clear();
  for (const auto& object : floor_.objects) object->reset_statistics();
  if (may_deadlock_) Deadlocks::reject_circle_of_passages(floor_);
}

void Plant::time_warm_up() {
  if (is_before(floor_.measured_from, warm_at_) && !is_before(warm_at_, floor_.now()))
    floor_.engine.schedule_at(warm_up_end_, warm_at_);
}

void Plant::go_on() {
  time_warm_up();
  for (const auto& object : floor_.objects) object->begin();
  for (const auto& object : floor_.objects) object->push();
  for (PartSource* source : followers_) source->revise();
  for (FormulaMonitor* monitor : monitors_) monitor->sample();
}

void Plant::start(std::span<const double> inputs, const Randomness& randomness,
                  const Solver& solver) {
  solver_ = {solver.method.empty() ? (solver.step > 0 ? "ticks" : "events") : solver.method,
             solver.step};
  if (solver_.method != (solver.step > 0 ? "ticks" : "events") || !(solver.step >= 0))
    throw InputError({description_.name, 0, "method"},
                     "a plant advances by 'events', with no step, or by 'ticks', with one.");
  floor_.engine.set_increment(solver.step);
  begin(inputs, randomness);
  is_started_ = true;
  earlier_events_ = 0;
  clear(0);
  if (const auto stray = floor_.engine.unmatched(); !stray.empty())
    throw InputError({description_.name},
                     "has no event '{}', which the log holds. Record a run to see the names.",
                     stray);
  for (const auto& [value, initial] : variables_) *value = initial.within({});
  for (const auto& object : floor_.objects) object->stock();
  go_on();
}

void Plant::visit(StateSerializer& snapshot) {
  snapshot.number("measured_from", floor_.measured_from);
  if (warm_up_ > 0) snapshot.number("warm_at", warm_at_);
  snapshot.child("objects", [&](StateSerializer& all) {
    for (const auto& object : floor_.objects)
      all.child(object->name, [&](StateSerializer& own) { object->visit(own); });
  });
  snapshot.whole("parts_made", floor_.parts_made);
  snapshot.streams(scope_);
}

State Plant::state() const {
  State state{floor_.now()};
  for (const auto& variable : variables_) state.values.push_back(*variable.first);
  // One function both saves and loads, so it cannot be const. Saving changes nothing.
  state.detail = StateSerializer::save(
      [this](StateSerializer& snapshot) { const_cast<Plant*>(this)->visit(snapshot); });
  return state;
}

void Plant::set_state(const State& state) {
  load(state);
  go_on();
}

void Plant::load(const State& state) {
  if (state.values.size() != variables_.size() || !state.mode.empty())
    throw InputError({description_.name},
                     "has {} variables and no modes. This state is another model's.",
                     variables_.size());
  earlier_events_ = steps();
  clear(state.instant);
  for (std::size_t i = 0; i < variables_.size(); ++i) *variables_[i].first = state.values[i];
  if (state.detail.empty())
    for (const auto& object : floor_.objects) object->stock();
  StateSerializer::load(state.detail, [this](StateSerializer& snapshot) { visit(snapshot); });
}

std::unique_ptr<Simulator> Plant::copy() const {
  auto twin = std::make_unique<Plant>(sources_, floor_.behaviours);
  if (script_) twin->floor_.engine.replay(*(twin->script_ = script_));
  if (!is_started_) return twin;
  twin->begin_as(*this);
  twin->is_started_ = true;
  twin->solver_ = solver_;
  twin->floor_.engine.set_increment(solver_.step);
  twin->load(state());
  twin->time_warm_up();
  twin->earlier_events_ = steps();
  twin->floor_.quality = floor_.quality;
  return twin;
}

void Plant::follow(std::span<const double> inputs) {
  if (std::ranges::equal(inputs, inputs_)) return;
  const auto before = inputs_;
  take_inputs(inputs);
  if (floor_.measure()) {
    // A new capacity, speed or shift: the same state goes on in a plant of the new shape.
    take_inputs(before);
    floor_.measure();
    const auto saved = state();
    const auto quality = floor_.quality;
    take_inputs(inputs);
    set_state(saved);
    floor_.quality = quality;
  } else {
    go_on();  // A route may have changed.
  }
}

bool Plant::step(double until) {
  if (floor_.quality.status == Status::refused || !floor_.engine.step(until)) return false;
  for (PartSource* source : followers_) source->revise();
  for (FormulaMonitor* monitor : monitors_) monitor->sample();
  return true;
}

[[gnu::flatten]] void Plant::handle_events(double until) {
  for (std::uint64_t handled = 1; step(until); ++handled)
    if (handled % 65536 == 0 && may_deadlock_) Deadlocks(floor_).check();
}

Quality Plant::advance(double until, std::span<const double> inputs) {
  follow(inputs);
  asked_ = until;
  handle_events(until);
  if (floor_.quality.status == Status::refused) return floor_.quality;
  if (may_deadlock_) Deadlocks(floor_).check();
  floor_.engine.run(until);
  return floor_.quality;
}

Quality Plant::read(std::span<const double> inputs, std::span<Estimate> estimates) {
  follow(inputs);
  auto quality = floor_.quality;
  if (quality.status == Status::ok && !is_before(warm_at_, floor_.now()))
    quality = {Status::uncertain, fmt::format("the warm-up lasts until {:.10g}", warm_at_)};
  floor_.current = nullptr;
  write_outputs(quality, estimates);
  return quality;
}

void Plant::end_warm_up() {
  floor_.measured_from = floor_.now();
  for (const auto& object : floor_.objects) object->reset_statistics();
}

const Object* Plant::bottleneck() const {
  const auto& busiest = *std::ranges::max_element(floor_.objects, {}, &Object::load);
  return busiest->load() > 0 ? busiest.get() : nullptr;
}

double Plant::evaluate(const std::string& formula) {
  floor_.current = nullptr;
  return Formula(formula, {}, scope_)();
}

void Plant::replay(EventLog log) {
  script_ = std::make_shared<const EventLog>(std::move(log));
  floor_.engine.replay(*script_);
}

void Plant::watch(std::function<void(const Part&, const Object& from, const Object& to)> on_move) {
  floor_.on_move = std::move(on_move);
}

}  // namespace fieldcast::twin
