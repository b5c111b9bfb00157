#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"
#include "twin/modes/pacer.hpp"
#include "twin/records.hpp"
#include "twin/run.hpp"

namespace fieldcast::test {

/// A wall clock on which only waiting and a Tank's work take time.
struct BenchClock final : twin::Clock {
  double now() override { return time; }
  void wait_until(double until) override { time = std::max(time, until); }
  double time = 0;
};

/// level' = inflow - level, solved exactly, which refuses an inflow above 10. It may carry Brownian
/// noise, and its work may take time.
class Tank final : public twin::Simulator {
 public:
  [[nodiscard]] std::unique_ptr<Simulator> copy() const override {
    return std::make_unique<Tank>(*this);
  }
  [[nodiscard]] const twin::Description& description() const override { return about; }
  void start(std::span<const double> /*inputs*/, const twin::Randomness& randomness,
             const twin::Solver& /*solver*/) override {
    state_ = {0, "open", {0}};
    random_ = randomness.stream("noise");
  }
  [[nodiscard]] double instant() const override { return state_.instant; }
  [[nodiscard]] twin::State state() const override { return state_; }
  void set_state(const twin::State& state) override { state_ = state; }

  twin::Quality advance(double until, std::span<const double> inputs) override {
    if (inputs[0] > 10) return {Status::refused, "too much inflow"};
    const double length = until - state_.instant;
    if (clock != nullptr) clock->time += length * effort_ * cost(state_.instant);
    auto& level = state_.values[0];
    const double target = state_.mode == "open" ? inputs[0] : 0;
    level = target + (level - target) * std::exp(-length) +
            noise * std::sqrt(length) * random_.normal();
    state_.instant = until;
    ++steps_;
    return {};
  }
  twin::Quality read(std::span<const double> /*inputs*/, std::span<Estimate> estimates) override {
    const double level = state_.values[0], reach = doubt * state_.instant;
    estimates[0] = {level, reach / 2, level - reach, level + reach};
    return {};
  }
  bool coarsen() override { return (effort_ /= 2) > 0; }
  [[nodiscard]] std::uint64_t steps() const override { return steps_; }

  twin::Description about{.name = "tank",
                          .digest = "1",
                          .inputs = {{"inflow", 0, 10, 1}},
                          .outputs = {{"level", "m"}},
                          .states = {{"level", "m"}},
                          .modes = {"open", "shut"}};
  double noise = 0;
  double doubt = 0;  ///< How fast its interval widens.
  BenchClock* clock = nullptr;
  std::function<double(double)> cost;  ///< Wall time for each simulated second, by instant.

 private:
  twin::State state_;
  RandomStream random_{0, ""};
  double effort_ = 1;
  std::uint64_t steps_ = 0;
};

class TankTest : public testing::Test, public twin::Sink {
 protected:
  struct Kept {
    double value, as_of, issued;
    Status quality;
    std::string provenance;
    twin::Origin inputs;
  };

  void write(const twin::Record& record) override {
    records.push_back({record.value.mean, record.as_of, record.issued, record.quality,
                       std::string(record.provenance), record.inputs});
  }
  Json run(const std::string& request) {
    records.clear();
    return twin::run(tank, Json::parse(request), services);
  }
  std::string error_for(const std::string& request) {
    return error_of([&] { run(request); });
  }
  static double level_in(const Json& result) { return result["outputs"]["level"]["mean"]; }

  Tank tank;
  std::vector<Kept> records;
  std::string notes;
  twin::Services services{.records = this, .notify = [this](const auto& note) { notes += note; }};
};

}  // namespace fieldcast::test
