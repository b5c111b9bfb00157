#include "twin/bundle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/parallel/threads.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {
namespace {

Estimate spread_of(std::vector<double>& values) {
  const double count = values.size();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (!std::isfinite(mean)) return {mean, NAN, NAN, NAN};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  std::sort(values.begin(), values.end());
  const auto outside = static_cast<std::size_t>(0.025 * count);
  return {mean, std::sqrt(squares / (count - 1)), values[outside], values.rbegin()[outside]};
}

class Bundle final : public Simulator {
 public:
  explicit Bundle(int threads) : threads_(threads) {}
  void add(const Simulator& member) { members_.push_back(member.copy()); }

  [[nodiscard]] std::unique_ptr<Simulator> copy() const override {
    auto copy = std::make_unique<Bundle>(threads_);
    for (const auto& member : members_) copy->add(*member);
    return copy;
  }
  [[nodiscard]] const Description& description() const override { return first().description(); }

  void start(std::span<const double> inputs, const Randomness& randomness,
             const Solver& solver) override {
    for (std::size_t i = 0; i < members_.size(); ++i)
      members_[i]->start(inputs, {randomness.seed, i}, solver);
    const auto values = first().state().values;
    differs_.assign(values.size(), false);
    for (std::size_t i = 1; i < members_.size() && !values.empty(); ++i) {
      const auto own = members_[i]->state().values;
      for (std::size_t k = 0; k < own.size(); ++k) differs_[k] = differs_[k] || own[k] != values[k];
    }
  }

  [[nodiscard]] double instant() const override {
    double latest = first().instant();
    for (const auto& member : members_) latest = std::max(latest, member->instant());
    return latest;
  }
  /// The first member's, with NaN for each value that the members did not all start from.
  [[nodiscard]] State state() const override {
    auto state = first().state();
    for (std::size_t k = 0; k < differs_.size(); ++k)
      if (differs_[k]) state.values[k] = NAN;
    return state;
  }
  /// Each member keeps its own value in place of a NaN.
  void set_state(const State& state) override {
    for (auto& member : members_) {
      const auto own = member->state().values;
      auto filled = state;
      for (std::size_t k = 0; k < own.size(); ++k)
        if (std::isnan(filled.values.at(k))) filled.values[k] = own[k];
      member->set_state(filled);
    }
  }

  Quality advance(double until, std::span<const double> inputs) override {
    std::vector<Quality> qualities(members_.size());
    parallel_for(members_.size(), threads_, [&](std::size_t i) {
      if (!members_[i]->finished()) qualities[i] = members_[i]->advance(until, inputs);
    });
    for (const auto& quality : qualities) keep_worse(qualities[0], quality);
    return qualities[0];
  }
  [[nodiscard]] bool finished() const override {
    return std::all_of(members_.begin(), members_.end(),
                       [](const auto& member) { return member->finished(); });
  }

  Quality read(std::span<const double> inputs, std::span<Estimate> estimates) override {
    Quality worst;
    std::vector<std::vector<double>> values(estimates.size());
    for (auto& member : members_) {
      keep_worse(worst, member->read(inputs, estimates));
      for (std::size_t k = 0; k < estimates.size(); ++k) values[k].push_back(estimates[k].mean);
    }
    for (std::size_t k = 0; k < estimates.size(); ++k) estimates[k] = spread_of(values[k]);
    return worst;
  }

  /// Sheds half of the members, and once they are few, coarsens each.
  bool coarsen() override {
    constexpr std::size_t fewest = 10;
    if (members_.size() >= 2 * fewest) {
      members_.resize(members_.size() / 2);
      return true;
    }
    return std::all_of(members_.begin(), members_.end(),
                       [](const auto& member) { return member->coarsen(); });
  }

  [[nodiscard]] Solver solver() const override { return first().solver(); }
  [[nodiscard]] std::uint64_t steps() const override {
    std::uint64_t steps = 0;
    for (const auto& member : members_) steps += member->steps();
    return steps;
  }
  [[nodiscard]] std::vector<std::string> streams() const override { return first().streams(); }

 private:
  [[nodiscard]] const Simulator& first() const { return *members_.front(); }

  int threads_;
  std::vector<std::unique_ptr<Simulator>> members_;
  std::vector<bool> differs_;
};

}  // namespace

std::unique_ptr<Simulator> make_bundle(const Simulator& model, std::size_t members, int threads) {
  auto bundle = std::make_unique<Bundle>(threads);
  for (std::size_t i = 0; i < members; ++i) bundle->add(model);
  return bundle;
}

}  // namespace fieldcast::twin
