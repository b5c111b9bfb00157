#include <cmath>
#include <cstring>
#include <fstream>

#include "core/names.hpp"
#include "twin/links/run_links.hpp"
#include "twin/measurements/reading_order.hpp"
#include "twin/modes/modes.hpp"
#include "twin/retraining/monitor.hpp"
#include "twin/retraining/versions.hpp"

namespace fieldcast::twin {
namespace {

std::vector<std::string> channels_of(const Description& model) {
  auto channels = names_of(model.inputs);
  for (const auto& output : model.outputs) channels.push_back(output.name);
  return channels;
}

std::unique_ptr<Source> open_readings(const RunContext& run,
                                      const std::vector<std::string>& channels,
                                      double seconds_per_unit) {
  const Link* link = run.links.readings();
  if (link == nullptr)
    return open_source(run.request.readings, channels, seconds_per_unit, run.services.notify);
  const bool follows = run.request.mode == RunMode::shadow;
  if (run.recorded != nullptr && follows && !link->is_file())
    throw InputError(link->place,
                     "gave live readings, which were not kept. Run with --provenance.");
  return open_link_source(*link, follows, channels, seconds_per_unit, run.services);
}

/// A run's readings: in order of time, each with an instant, and kept for its reproduction.
class Feed {
 public:
  Feed(const Description& model, RunContext& run)
      : run_(run),
        channels_(channels_of(model)),
        source_(open_readings(run, channels_, model.seconds_per_unit)),
        order_(*source_, model.is_steady, run.request.mode == RunMode::replay, run.services.notify),
        whole_(source_->place()) {
    whole_.line = 0;
    for (std::size_t i = 0; i < model.inputs.size() && model.is_steady; ++i)
      if (!source_->may_give(i) && !has_series(run.request.scenario, model.inputs[i]))
        throw InputError(whole_, "has no column '{}'. Add it, or set that input.", channels_[i]);
    const Link* link = run.links.readings();
    const bool will_change = is_live() || (link != nullptr && !link->is_file());
    if (!will_change || run.services.tape.empty()) return;
    if (std::error_code missing; equivalent(run.services.tape, "/dev/stdin", missing))
      throw InputError({run.services.tape}, "would be overwritten as it is read. Name another.");
    tape_.open(run.services.tape);
    keep("");
    run.request.readings = {{"lines", absolute(run.services.tape).string()}};
  }

  [[nodiscard]] bool is_live() const { return source_->is_live(); }
  [[nodiscard]] const Place& place() const { return whole_; }

  bool next(Reading& reading) {
    if (!order_.next(reading)) return false;
    digest_.add({&reading.instant, 1});
    digest_.add(reading.values);
    if (tape_.is_open()) keep(to_line(reading, channels_));
    return true;
  }

  void report(Json& result) const {
    result["readings"] = order_.counts();
    run_.facts["readings_digest"] = digest_.value();
  }

 private:
  void keep(const std::string& line) {
    if (!(tape_ << line << std::flush))
      throw WorkError("{}: cannot be written: {}. Check the folder and its free space.",
                      run_.services.tape.string(), std::strerror(errno));
  }

  RunContext& run_;
  std::vector<std::string> channels_;
  std::unique_ptr<Source> source_;
  ReadingOrder order_;
  Place whole_;
  std::ofstream tape_;
  RunningDigest digest_;
};

/// Moves `reading` to the first one from the start of the run. Gives the inputs at that start: the
/// last measured before it, or else those of that reading.
std::vector<double> first_inputs(Feed& feed, Reading& reading, const RunContext& run,
                                 std::size_t count) {
  std::vector<double> inputs(count, NAN);
  while (feed.next(reading)) {
    const bool is_early = reading.instant < instant_in(run.request.state, reading.instant);
    for (std::size_t i = 0; i < count; ++i)
      if (is_early ? !std::isnan(reading.values[i]) : std::isnan(inputs[i]))
        inputs[i] = reading.values[i];
    if (!is_early) return inputs;
  }
  throw InputError(feed.place(), "gave no reading from the start of the run on. Supply some.");
}

}  // namespace

Json follow(const Simulator& model, RunContext& run,
            const std::optional<std::filesystem::path>& store) {
  const auto& about = model.description();
  const auto& services = run.services;
  if (!run.request.ensemble.empty())
    throw InputError({.key = "ensemble"}, "belongs to predict and what-if. Leave it out here.");
  std::optional<Monitor> monitor;
  std::optional<Versions> versions;
  if (!services.retraining.empty() && !store)
    throw InputError({services.retraining},
                     "Retraining needs a model that follows the store. Name it without a version.");
  if (!services.retraining.empty()) monitor.emplace(about, *store, run.recorder.run(), services);
  if (store) versions.emplace(about, *store, services.notify);

  Feed feed(about, run);
  Reading reading;
  const auto inputs = first_inputs(feed, reading, run, about.inputs.size());
  auto simulator = model.copy();
  auto timetable = run.begin(*simulator, reading.instant, inputs);
  const double end = simulator->instant() + run.request.scenario.horizon.value_or(HUGE_VAL);
  auto cycles = run.cycles(std::move(simulator), std::move(timetable));

  std::size_t cycle = 0;
  do {
    if (auto successor = versions ? versions->take() : nullptr)
      if (!cycles.take_up(std::move(successor)) && services.notify)
        services.notify("warning: the state cannot be carried over. Restart the twin to change.");
    cycles.run(reading, feed.is_live(), true);
    if (monitor) {
      if (!reading.change.empty()) monitor->declare_change(reading.change);
      if (const auto verdict = cycles.verdict())
        monitor->observe(cycles.simulator().description(), reading.instant, cycles.inputs(),
                         *verdict);
    }
  } while (!cycles.simulator().finished() && !run.is_interrupted(++cycle) && feed.next(reading) &&
           reading.instant <= end);

  auto result = run.conclude(cycles);
  feed.report(result);
  if (monitor) result["retraining"] = monitor->finish();
  return result;
}

}  // namespace fieldcast::twin
