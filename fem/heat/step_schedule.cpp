#include "fem/heat/step_schedule.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "fem/heat/range.hpp"
#include "fem/load_history.hpp"

namespace fieldcast::fem::heat {
namespace {

struct SignalSample {
  double time;
  double value;
};

std::vector<double> scan_times(double duration, double instant, std::span<const double> hints) {
  constexpr int samples = 1 << 14;
  std::vector<double> times{instant, duration - instant};
  for (const double hint : hints)
    if (hint > 0 && hint < duration)
      times.insert(times.end(), {hint * (1 - 1e-9), hint * (1 + 1e-9)});
  // Uneven spacing keeps a periodic load from hiding between the samples.
  for (int i = 0; i < samples; ++i)
    times.push_back((i + std::fmod((i + 1) * std::numbers::phi, 1)) * duration / samples);
  std::ranges::sort(times);
  return times;
}

/// Locates a jump by bisection, or returns nothing if the signal turns out to be continuous.
std::optional<double> jump_between(const std::function<double(double)>& signal, SignalSample before,
                                   SignalSample after, double instant) {
  const double change = std::abs(after.value - before.value);
  while (after.time - before.time > instant / 16) {
    const double time = (before.time + after.time) / 2;
    const SignalSample middle{time, signal(time)};
    const bool earlier =
        std::abs(middle.value - before.value) > std::abs(after.value - middle.value);
    (earlier ? after : before) = middle;
    if (std::abs(after.value - before.value) < 0.3 * change) return std::nullopt;
  }
  return after.time;
}

/// Adds the vertices of the Douglas-Peucker polyline through the samples.
void add_bends(std::span<const SignalSample> readings, double tolerance,
               std::vector<double>& bends) {
  std::vector pending{readings};
  while (!pending.empty()) {
    const auto part = pending.back();
    pending.pop_back();
    if (part.size() < 3) continue;
    const double slope = (part.back().value - part[0].value) / (part.back().time - part[0].time);
    const auto distance = [&](const SignalSample& reading) {
      return std::abs(reading.value - part[0].value - slope * (reading.time - part[0].time));
    };
    const auto inner = part.subspan(1, part.size() - 2);
    const auto furthest = std::ranges::max_element(inner, {}, distance);
    if (!(distance(*furthest) > tolerance)) continue;
    bends.push_back(furthest->time);
    const std::size_t split = furthest - inner.begin() + 1;
    pending.insert(pending.end(), {part.first(split + 1), part.subspan(split)});
  }
}

}  // namespace

void StepSchedule::stop_at(double time) {
  const double margin = 10 * instant();
  if (time < margin || time > duration_) return;
  const auto next = std::ranges::lower_bound(stops_, time - margin);
  if (*next > time + margin) stops_.insert(next, time);
}

void StepSchedule::watch(const std::function<double(double)>& signal,
                         std::span<const double> hints) {
  std::vector<SignalSample> readings;
  Range range;
  for (const double time : scan_times(duration_, instant(), hints)) {
    readings.push_back({time, signal(time)});
    range.extend(readings.back().value);
  }
  if (range.span() <= 1e-12 * std::abs(range.high)) return;
  auto& bends = bends_.emplace_back();
  std::size_t smooth_from = 0;
  for (std::size_t i = 1; i <= readings.size(); ++i) {
    if (i < readings.size()) {
      if (std::abs(readings[i].value - readings[i - 1].value) < 1e-4 * range.span()) continue;
      const auto jump = jump_between(signal, readings[i - 1], readings[i], instant());
      if (!jump) continue;
      stop_at(*jump);
    }
    add_bends(std::span(readings).subspan(smooth_from, i - smooth_from), 0.01 * range.span(),
              bends);
    smooth_from = i;
  }
  std::ranges::sort(bends);
}

void StepSchedule::watch(const Law& law, std::span<const double> inputs, Locals locals) {
  for (const double time : law.corners()) stop_at(time);
  if (!law.uses_any("t") || !law.corners().empty()) return;
  const LoadHistory history(law, inputs, locals, duration_);
  for (const double time : history.corners) stop_at(time);
  const auto signals_before = bends_.size();
  watch(history.at, history.turns);
  if (bends_.size() == signals_before) return;
  // A step that ends on top of a narrow peak cannot miss it.
  for (const double turn : history.turns)
    if (const auto bend = std::ranges::lower_bound(bends_.back(), turn * (1 - 2e-9));
        bend != bends_.back().end() && *bend <= turn * (1 + 2e-9))
      stop_at(turn);
}

double StepSchedule::next_stop(double time) const {
  return *std::ranges::upper_bound(stops_, time);
}

double StepSchedule::longest_step(double time) const {
  double longest = infinity;
  for (const auto& bends : bends_) {
    const auto next = std::ranges::upper_bound(bends, time + 100 * instant());
    if (bends.end() - next > 1) longest = std::min(longest, next[1] - time);
  }
  return longest;
}

}  // namespace fieldcast::fem::heat
