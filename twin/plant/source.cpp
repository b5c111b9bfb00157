#include <cmath>

#include "twin/plant/library.hpp"

namespace fieldcast::twin {

PartSource::PartSource(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where),
      timer_(
          floor.engine.add_timer<&PartSource::on_arrival>(*this, full_name, "arrive", arriving)) {
  add_flow_statistics();
  add_statistic("lost", [this] { return lost_; });
  add_statistic("lost_share", [this] { return lost_ / (lost_ + static_cast<double>(exited_)); });
}

void PartSource::read(const Section& section) {
  Object::read(section);
  if (const auto interval = section.find("interval")) interval_ = formula(*interval, "interval");
  if (const auto at = section.find("at")) {
    if (interval_) throw InputError(at->place(), R"(contradicts "interval". Keep one of them.)");
    at_ = formula(*at, "at");
  }
  if (interval_)
    if (const auto first = section.find("first")) first_ = formula(*first, "first");
  if (!is_endless()) {
    if (const auto batch = section.find("batch")) batch_ = formula(*batch, "batch");
    if (const auto rule = section.find("when_blocked"))
      loses_ = rule->choice({"wait", "lose"}) == "lose";
  }
  limit_ = &whole_size(section, "arrivals", 0, 1e18);
  if (const auto attributes = section.find("attributes"))
    for (const auto& [key, value] : attributes->section().entries())
      attributes_.emplace_back(floor_.attribute(key), formula(value, "attributes." + key));
}

void PartSource::clear() {
  Object::clear();
  arrivals_ = 0;
}

void PartSource::reset_statistics() {
  Object::reset_statistics();
  lost_ = 0;
}

void PartSource::visit(Snapshot& snapshot) {
  Object::visit(snapshot);
  snapshot.whole("arrivals", arrivals_);
  snapshot.whole("lost", lost_);
  floor_.visit(snapshot, ready_, "parts");
  floor_.visit(snapshot, timer_, "arrive");
  if (snapshot.is_loading()) restore_count(ready_.size());
}

void PartSource::begin() {
  if (!is_endless()) {
    if (!timer_.pending()) schedule_next();
  } else if (ready_.front() == nullptr && !is_exhausted()) {
    floor_.arrival = ++arrivals_;
    make();
  }
}

bool PartSource::is_active() const { return timer_.pending() && !is_blocked_; }

void PartSource::make() {
  Part& part = floor_.make_part();
  floor_.current = &part;
  for (const auto& [index, value] : attributes_) part.attributes[index] = value.within({});
  enter(part, floor_.now());
  finish_with(part);
  ready_.push_back(part);
}

void PartSource::departed(Part& part) {
  if (!is_endless()) return;
  // Raw material that was only standing by has not been in the plant.
  part.born = floor_.now();
  begin();
}

void PartSource::schedule_next() {
  if (is_exhausted()) return;
  floor_.arrival = arrivals_ + 1;
  floor_.current = nullptr;
  if (at_)
    floor_.engine.schedule_at(timer_, std::max(floor_.now(), at_->within(non_negative)));
  else
    floor_.engine.schedule(timer_,
                           (first_ && arrivals_ == 0 ? first_ : interval_)->within(non_negative));
}

[[gnu::flatten]] void PartSource::on_arrival() {
  floor_.arrival = ++arrivals_;
  if (batch_) {
    floor_.current = nullptr;
    for (auto left = std::llround(batch_->within({0, 1e6, true})); left > 0; --left) make();
  } else {
    make();
    // Most parts go straight on, with no need of push()'s loop.
    if (Object* next = is_blocked_ ? nullptr : next_for(*ready_.front())) {
      hand_over(ready_.remove_after(nullptr), *next);
      return schedule_next();
    }
  }
  if (!is_blocked_) push();
  while (loses_ && ready_.front() != nullptr) {
    Part& part = ready_.remove_after(nullptr);
    discard(part);
    ++lost_;
    is_blocked_ = false;
    push();
  }
  schedule_next();
}

}  // namespace fieldcast::twin
