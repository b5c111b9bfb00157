#include <cmath>
#include <utility>

#include "twin/plant/library.hpp"

namespace fieldcast::twin {

Conveyor::Conveyor(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where),
      end_(floor.engine.add_timer<&Conveyor::on_end>(*this, full_name, "deliver", finishing)),
      gate_(floor.engine.add_timer<&Conveyor::on_gate>(*this, full_name, "open", stopping)) {
  is_selective_ = true;
  add_flow_statistics();
  add_statistic("utilisation", [this] { return load(); });
}

void Conveyor::read(const Section& section) {
  Object::read(section);
  length_ = &floor_.size(section.at("length"), namespace_of(name), positive);
  speed_ = &floor_.size(section.at("speed"), namespace_of(name), positive);
  pitch_ = &floor_.size(section.at("pitch"), namespace_of(name), positive);
  if (const auto accumulates = section.find("accumulates")) accumulates_ = accumulates->flag();
}

void Conveyor::clear() {
  Object::clear();
  room_ = static_cast<std::int64_t>(std::min(*length_ / *pitch_ + 1e-9, 1e15));
  if (room_ == 0)
    throw InputError(place, "is shorter than its pitch, so no part fits. Lengthen it.");
  moving_ = {};
  is_open_ = true;
  travel_ = 0;
  travel_time_ = floor_.engine.fine_now();
  last_entry_ = last_exit_ = -*pitch_;
}

void Conveyor::visit(StateSerializer& snapshot) {
  Object::visit(snapshot);
  floor_.visit(snapshot, ready_, "delivered");
  floor_.visit(snapshot, moving_, "parts");
  snapshot.whole("is_open", is_open_, 1);
  snapshot.number("travel", travel_);
  snapshot.number("travel_time", travel_time_.time);
  snapshot.number("last_entry", last_entry_);
  snapshot.number("last_exit", last_exit_);
  floor_.visit(snapshot, end_, "deliver");
  floor_.visit(snapshot, gate_, "open");
  double speed = *speed_;
  snapshot.number("speed", speed);
  snapshot.number("travel_residue", travel_time_.residue);
  if (!snapshot.is_loading()) return;
  restore_count(ready_.size() + moving_.size());
  room_ -= count();
  if (speed == *speed_) return;
  const auto& now = floor_.engine.fine_now();
  if (!is_stopped()) travel_ += speed * now.since(std::exchange(travel_time_, now));
  floor_.engine.cancel(end_);
  floor_.engine.cancel(gate_);
}

double Conveyor::travel() const {
  return is_stopped() ? travel_ : travel_ + *speed_ * floor_.engine.fine_now().since(travel_time_);
}

void Conveyor::schedule(Timer& timer, double mark, double distance) {
  floor_.engine.schedule(timer, std::max((mark - travel()) + distance, 0.0) / *speed_);
}

/// Keeps distances short, so that their rounding errors do not add up from part to part.
void Conveyor::rewind() {
  const double run = travel();
  if (run < *length_) return;
  for (Part* part = moving_.front(); part != nullptr; part = part->next) part->mark -= run;
  last_exit_ -= run;
  travel_ = 0;
  travel_time_ = floor_.engine.fine_now();
}

void Conveyor::begin() {
  if (is_stopped()) return;
  if (!is_open_ && !gate_.pending()) schedule(gate_, last_entry_, *pitch_);
  if (ready_.front() != nullptr || moving_.front() == nullptr || end_.pending()) return;
  if (const double mark = moving_.front()->mark; mark + *length_ > last_exit_ + *pitch_)
    schedule(end_, mark, *length_);
  else
    schedule(end_, last_exit_, *pitch_);
}

bool Conveyor::wants(Part& /*part*/, Object& /*from*/) { return is_open_ && !is_stopped(); }

void Conveyor::arrive(Part& part, Object& /*from*/) {
  --room_;
  is_open_ = false;
  rewind();
  part.mark = last_entry_ = travel();
  moving_.push_back(part);
  begin();
}

void Conveyor::on_gate() {
  is_open_ = true;
  wake_upstream();
}

void Conveyor::on_end() {
  if (moving_.front() == nullptr) return;
  if (!accumulates_) travel_ = travel();
  Part& part = moving_.remove_after(nullptr);
  finish_with(part);
  ready_.push_back(part);
  push();
  if (is_stopped()) floor_.engine.cancel(gate_);
}

void Conveyor::departed(Part& /*part*/) {
  ++room_;
  if (!accumulates_) travel_time_ = floor_.engine.fine_now();
  last_exit_ = travel();
  begin();
}

double Conveyor::load() const {
  return floor_.per_time(static_cast<double>(entered_) * *pitch_ / *speed_);
}

ObjectView Conveyor::view() const {
  auto view = Object::view();
  if (!is_blocked_ && count() > 0) view.activity = "working";
  // No part comes nearer than one pitch to the one ahead, even if that has just left.
  double farthest = *length_ - *pitch_;
  if (view.parts.empty()) farthest += std::min(*pitch_, travel() - last_exit_);
  for (const Part* part : moving_.all()) {
    view.parts.emplace_back(part->id, std::min(travel() - part->mark, farthest) / *length_);
    farthest -= *pitch_;
  }
  return view;
}

}  // namespace fieldcast::twin
