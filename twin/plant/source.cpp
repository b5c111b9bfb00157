#include <cmath>
#include <utility>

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

void PartSource::read_arrivals(const Section& section) {
  std::string_view key;
  for (const std::string_view other : {"interval", "rate", "at"})
    if (const auto setting = section.find(other)) {
      if (!key.empty())
        throw InputError(setting->place(), R"(contradicts "{}". Keep one of them.)", key);
      key = other;
    }
  if (key.empty()) return;
  const auto setting = section.at(key);
  if (key == "at") {
    at_ = formula(setting, "at");
    return;
  }
  if (const auto first = section.find("first")) first_ = formula(*first, "first");

  const auto written = formula(setting, key == "rate" ? "" : "interval");
  const bool reads_time = ArrivalRate::reads_clock(written);
  if (key == "rate") {
    rate_ = std::make_unique<ArrivalRate>(
        setting.is_text() ? setting.text() : fmt::format("{}", setting.number()), written);
  } else if (const auto mean = ArrivalRate::mean_of(written); mean && !written.symbols().empty()) {
    rate_ = std::make_unique<ArrivalRate>("1 / (" + *mean + ")", written);
  } else if (reads_time && written.draws()) {
    throw InputError(
        setting.place(),
        R"("{0}" is random and changes with t, which could mean two things. For )"
        R"(arrivals at a rate that varies, give that as "rate". To draw each interval )"
        R"~(as it stands at the arrival before, write "at": "t + ({0})".)~",
        setting.text());
  }
  // While its mean holds still, a plain draw serves.
  if (key == "interval" && !(rate_ && reads_time)) interval_ = written;
  if (!rate_) return;
  rate_stream_ = &floor_.scope.streams[name + ".interval"];
  look_ = &floor_.engine.add_timer<&PartSource::on_look>(*this, name, "look", arriving);
}

void PartSource::read(const Section& section) {
  Object::read(section);
  read_arrivals(section);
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
  arrivals_ = unspent_ = 0;
  knows_rate_ = false;
}

void PartSource::reset_statistics() {
  Object::reset_statistics();
  lost_ = 0;
}

void PartSource::visit(StateSerializer& snapshot) {
  Object::visit(snapshot);
  snapshot.whole("arrivals", arrivals_);
  snapshot.whole("lost", lost_);
  floor_.visit(snapshot, ready_, "parts");
  floor_.visit(snapshot, timer_, "arrive");
  if (rate_) {
    if (snapshot.is_loading()) planned_ = timer_.due();
    knows_rate_ = rate_->visit(snapshot);
    if (snapshot.is_loading() || unspent_ > 0 || floor_.engine.adjusts()) {
      snapshot.number("planned", planned_, true);
      snapshot.number("unspent", unspent_);
      floor_.visit(snapshot, *look_, "look");
    }
  }
  if (snapshot.is_loading()) restore_count(ready_.size());
}

void PartSource::begin() {
  if (!is_endless()) {
    if (rate_) revise();
    if (!timer_.pending() && unspent_ == 0) schedule_next();
  } else if (ready_.front() == nullptr && !is_exhausted()) {
    floor_.arrival = ++arrivals_;
    make();
  }
}

bool PartSource::is_active() const { return (timer_.pending() || unspent_ > 0) && !is_blocked_; }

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
    return floor_.engine.schedule_at(timer_, std::max(floor_.now(), at_->within(non_negative)));
  if (follows_events()) rate_->refresh();
  const auto& delay = first_ && arrivals_ == 0 ? first_ : interval_;
  if (!delay) return schedule_by_rate(rate_stream_->exponential());
  const double length = delay->within(non_negative);
  planned_ = floor_.now() + length;
  floor_.engine.schedule(timer_, length);
}

[[gnu::noinline]] void PartSource::schedule_by_rate(double draw) {
  const auto [time, gathered] = rate_->gather(floor_.now(), draw);
  planned_ = time;
  unspent_ = draw - gathered;
  floor_.engine.schedule_at(timer_, unspent_ > 0 ? never : time);
  // A log that is replayed may still bring an arrival.
  if (timer_.pending()) unspent_ = 0;
  floor_.engine.schedule_at(*look_, unspent_ > 0 ? time : never);
}

void PartSource::revise() {
  floor_.arrival = arrivals_ + 1;
  floor_.current = nullptr;
  const bool has_plan = std::exchange(knows_rate_, true) && (timer_.pending() || unspent_ > 0) &&
                        !(first_ && arrivals_ == 0);
  if (!has_plan) return rate_->refresh();
  if (!rate_->is_stale()) return;
  const double end = unspent_ > 0 || floor_.engine.adjusts() ? planned_ : timer_.due();
  const bool is_due = end <= floor_.now() && unspent_ == 0;
  const double left = unspent_ + rate_->integral(floor_.now(), std::max(end, floor_.now()));
  rate_->refresh();
  if (!is_due) schedule_by_rate(left);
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
