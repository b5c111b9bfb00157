#include "decks/wind/column.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::decks::wind {

Profile::Profile(const Sources& sources, std::string_view where, std::vector<double> stations,
                 std::vector<Value> values)
    : stations_(std::move(stations)), values_(std::move(values)) {
  if (stations_.size() == 1) {
    stations_ = {0, 1};
    values_.push_back(values_[0]);
  }
  constexpr double round_off = 1e-6;
  if (stations_.empty() || stations_.size() > most_stations || !std::ranges::is_sorted(stations_) ||
      std::abs(stations_.front()) > round_off || std::abs(stations_.back() - 1) > round_off)
    throw InputError(sources.place(where),
                     "has stations that do not span the length. Give at most {}, which rise from 0 "
                     "to 1.",
                     most_stations);
  for (double& station : stations_) station = std::clamp(station, 0.0, 1.0);
  stations_.front() = 0;
  stations_.back() = 1;
}

Value Profile::at(double fraction, double side) const {
  const auto next =
      std::upper_bound(stations_.begin() + 1, stations_.end() - 1, side) - stations_.begin();
  const double from = stations_[next - 1];
  if (fraction >= stations_[next]) return values_[next];
  if (fraction <= from) return values_[next - 1];
  const double share = (fraction - from) / (stations_[next] - from);
  return (1 - share) * values_[next - 1] + share * values_[next];
}

std::vector<Course> courses_between(std::vector<double> stations) {
  constexpr double sliver = 5e-5;
  constexpr int fewest_courses = 24;
  stations.insert(stations.end(), {0, 1});
  std::ranges::sort(stations);
  std::vector<Course> courses;
  for (std::size_t next = 1; next < stations.size(); ++next) {
    const double from = stations[next - 1];
    const double to = stations[next];
    if (to - (courses.empty() ? 0 : courses.back().top) < sliver) continue;
    const int count = static_cast<int>(std::ceil((to - from) * fewest_courses));
    const auto cut = [&](double i) { return std::lerp(from, to, i / count); };
    for (int i = 0; i < count; ++i) courses.push_back({{cut(i), cut(i + 1)}, cut(i + 1)});
  }
  courses.back().top = 1;
  return courses;
}

}  // namespace fieldcast::decks::wind
