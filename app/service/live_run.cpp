#include "app/service/live_run.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "twin/modes/scenario.hpp"
#include "twin/plant/library.hpp"

namespace fieldcast::service {
namespace {

constexpr auto paced_tick = std::chrono::milliseconds(5);
/// Above the minute that a browser lets pass between a hidden tab's timers.
constexpr double unwatched_seconds = 150;
constexpr int events_at_a_time = 20'000;
constexpr std::size_t events_shown = 40;
constexpr std::size_t most_samples = 256;
constexpr std::size_t most_sinks = 8;

/// [activity, count, [id, thousandths of the way, id, ...]], with only as many parts as are drawn.
Json picture_of(const twin::Object& object) {
  constexpr std::int64_t too_many_to_walk = 2000;
  const std::size_t drawn = dynamic_cast<const twin::Conveyor*>(&object) != nullptr ? 100 : 8;
  const auto view = object.count() < too_many_to_walk ? object.view() : twin::ObjectView();
  auto parts = Json::array();
  for (std::size_t i = 0; i < std::min(drawn, view.parts.size()); ++i) {
    parts.push_back(view.parts[i].first);
    parts.push_back(std::lround(1000 * view.parts[i].second));
  }
  return Json::array({view.activity, object.count(), std::move(parts)});
}

}  // namespace

LiveRun::LiveRun(std::unique_ptr<twin::Plant> plant, std::uint64_t seed)
    : plant_(std::move(plant)),
      inputs_(nominal_values(plant_->description().inputs)),
      horizon_(twin::end_of(plant_->description(), {})),
      sample_interval_(std::ldexp(horizon_, -28)) {
  for (const auto& object : plant_->objects())
    if (dynamic_cast<const twin::PartSink*>(object.get()) != nullptr && sinks_.size() < most_sinks)
      sinks_.push_back(object.get());
  plant_->start(inputs_, {seed}, {});
  thread_ = std::thread(&LiveRun::work, this);
}

LiveRun::~LiveRun() {
  ask([this] {
    is_ending_ = true;
    return Json();
  });
  thread_.join();
}

Json LiveRun::ask(std::function<Json()> question) {
  std::unique_lock lock(mutex_);
  auto answer = calls_.emplace_back(std::move(question)).get_future();
  is_wanted_ = true;
  lock.unlock();
  wake_.notify_one();
  return answer.get();
}

void LiveRun::work() {
  bool is_level = true;  // Whether the model has caught up with the wall clock.
  while (!is_ending_) {
    std::unique_lock lock(mutex_);
    const auto is_called = [this] { return !calls_.empty(); };
    if (state_ != State::running)
      wake_.wait(lock, is_called);
    else if (is_level)
      wake_.wait_for(lock, paced_tick, is_called);
    auto calls = std::exchange(calls_, {});
    is_wanted_ = false;
    lock.unlock();

    for (auto& call : calls) call();
    if (!calls.empty()) since_asked_ = {};
    if (state_ == State::running && since_asked_.seconds() > unwatched_seconds)
      state_ = State::paused;
    if (state_ != State::running || is_ending_) continue;
    const double due = played_from_ + speed_ * std::max(since_played_.seconds(), 1e-9);
    guard([&] { is_level = go_towards(std::min(due, horizon_)); });
  }
}

void LiveRun::guard(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    state_ = State::failed;
    fault_ = error.what();
  }
  if (log_.size() > events_shown) log_.erase(log_.begin(), log_.end() - events_shown);
}

bool LiveRun::go_towards(double until) {
  const double next_sample = sample_interval_ * static_cast<double>(history_.size() + 1);
  const double stop = std::max(plant_->instant(), std::min(until, next_sample));
  int left = events_at_a_time;
  while (plant_->step(stop)) {
    if (is_wanted_.load(std::memory_order_relaxed)) return false;
    if (--left > 0) continue;
    settle(plant_->instant());  // This also detects a deadlock.
    return false;
  }
  settle(stop);
  return stop >= until;
}

void LiveRun::settle(double instant) {
  if (const auto quality = plant_->advance(instant, inputs_); quality.status == Status::refused)
    throw WorkError("refused: {}", quality.reason);
  if (instant >= horizon_) state_ = State::finished;
  if (instant < sample_interval_ * static_cast<double>(history_.size() + 1)) return;
  history_.push_back(sample());
  if (history_.size() < most_samples) return;
  for (std::size_t i = 0; i < most_samples / 2; ++i) history_[i] = history_[2 * i + 1];
  history_.resize(most_samples / 2);
  sample_interval_ *= 2;
}

LiveRun::Sample LiveRun::sample() const {
  Sample sample{plant_->instant()};
  for (const auto* sink : sinks_)
    for (const auto& [key, value] : sink->statistics)
      if (key == "throughput") sample.throughputs.push_back(value());
  return sample;
}

Json LiveRun::picture() {
  constexpr std::array state_names{"paused", "running", "finished", "failed"};
  Json frame{{"state", state_names.at(static_cast<std::size_t>(state_))},
             {"fault", fault_},
             {"time", plant_->instant()},
             {"horizon", horizon_},
             {"events", plant_->steps()}};
  auto& latest = frame["latest"] = Json::array();
  for (const auto& event : log_)
    latest.push_back(Json::array({event.time, event.object, event.event}));
  auto& objects = frame["objects"] = Json::array();
  for (const auto& object : plant_->objects()) objects.push_back(picture_of(*object));
  return frame;
}

Json LiveRun::frame() {
  return ask([this] { return picture(); });
}

Json LiveRun::play(double speed) {
  return ask([=, this] {
    if (state_ > State::running) return picture();
    state_ = State::running;
    speed_ = speed;
    played_from_ = plant_->instant();
    since_played_ = {};
    // Nobody could read events at full speed, and to log them would slow it.
    if (std::isinf(speed)) log_.clear();
    plant_->record(std::isinf(speed) ? nullptr : &log_);
    return picture();
  });
}

Json LiveRun::pause() {
  return ask([this] {
    if (state_ == State::running) state_ = State::paused;
    return picture();
  });
}

Json LiveRun::step() {
  return ask([this] {
    if (state_ > State::running) return picture();
    state_ = State::paused;
    plant_->record(&log_);
    guard([this] {
      if (!plant_->step(horizon_)) settle(horizon_);
    });
    return picture();
  });
}

Json LiveRun::statistics() {
  return ask([this] {
    const auto& outputs = plant_->description().outputs;
    std::vector<Estimate> estimates(outputs.size());
    const auto quality = plant_->read(inputs_, estimates);
    Json result{{"status", to_string(quality.status)}, {"reason", quality.reason}};
    for (std::size_t i = 0; i < outputs.size(); ++i)
      result["outputs"][outputs[i].name] = {{"mean", estimates[i].mean}, {"unit", outputs[i].unit}};
    plant_->report(result);

    auto samples = history_;
    samples.push_back(sample());
    auto& history = result["history"] = Json::object();
    for (std::size_t i = 0; i < sinks_.size(); ++i)
      for (const auto& [time, throughputs] : samples)
        history[sinks_[i]->name].push_back({time, throughputs[i]});
    return result;
  });
}

Json LiveRun::evaluate(const std::string& formula) {
  return ask([&] { return Json{{"value", plant_->evaluate(formula)}}; });
}

}  // namespace fieldcast::service
