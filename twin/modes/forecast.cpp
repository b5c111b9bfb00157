#include "twin/modes/forecast.hpp"

#include <cmath>

#include "core/error.hpp"
#include "twin/instants.hpp"

namespace fieldcast::twin {

Ticks::Ticks(double start, double end, double every) : start_(start), end_(end), every_(every) {
  constexpr double most = 1e10;
  if (every > 0 && std::isfinite(end) && (end - start) / every > most)
    throw InputError({.key = "every"}, "{:g} would give more than {:g} records. Raise it.", every,
                     most);
}

bool Ticks::next(double& instant) {
  if (ended_) return false;
  instant = start_ + every_ * static_cast<double>(count_++);
  ended_ = every_ == 0 || !is_before(instant + 1e-9 * every_, end_);
  if (ended_) instant = end_;
  return true;
}

std::string reason_to_stop(const Description& model, Answer& answer,
                           const std::map<std::string, double>& widths) {
  if (answer.quality.status == Status::refused) return model.is_steady ? "" : answer.quality.reason;
  for (std::size_t i = 0; i < model.outputs.size() && !widths.empty(); ++i) {
    const auto limit = widths.find(model.outputs[i].name);
    const double width = answer.estimates[i].high - answer.estimates[i].low;
    if (limit == widths.end() || !(width > limit->second)) continue;
    answer.quality = {Status::uncertain,
                      fmt::format("the interval of {} is {:.4g} wide, above its limit of {:g}",
                                  limit->first, width, limit->second)};
    return answer.quality.reason;
  }
  return "";
}

std::uint64_t look_ahead(const Simulator& simulator, Timetable timetable, const Answer& present,
                         const Forecast& forecast, const std::map<std::string, double>& widths,
                         Recorder& recorder) {
  const auto copy = simulator.copy();
  const auto& model = copy->description();
  for (int i = 0; i < forecast.coarseness && copy->coarsen();) ++i;
  const auto steps_before = copy->steps();
  timetable.assume_held();

  const double now = present.instant;
  Ticks ticks(now, now + forecast.ahead, std::ldexp(forecast.every, forecast.coarseness));
  auto way = model.is_steady ? Quality() : present.quality;
  if (forecast.coarseness > 0 && way.status == Status::ok) way.reason = "coarsened to keep pace";
  Answer answer;
  for (double instant = 0; ticks.next(instant) && !copy->finished();) {
    if (instant == now) continue;
    keep_worse(way, timetable.advance(*copy, instant));
    answer.take(*copy, timetable, way);
    const bool stops = !reason_to_stop(model, answer, widths).empty();
    if (answer.quality.status == Status::refused) answer.instant = instant;
    recorder.write(model, answer, now);
    if (stops) break;
  }
  return copy->steps() - steps_before;
}

}  // namespace fieldcast::twin
