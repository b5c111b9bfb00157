#include "decks/wind/windio.hpp"

namespace fieldcast::decks::wind {

Profile read_profile(const Sources& sources, const Yaml& map, std::string_view key, Sign sign,
                     const std::function<Value(const Token&, std::size_t)>& value_of) {
  const auto grid = map.at("grid").items();
  const auto list = map.at(key).items();
  if (grid.size() != list.size())
    throw InputError(map.place(), "has a grid of {} points, but {} values. Give one for each.",
                     grid.size(), list.size());
  std::vector<double> stations(grid.size());
  std::vector<Value> values(grid.size());
  for (std::size_t i = 0; i < grid.size(); ++i) {
    stations[i] = grid[i].number();
    const Token token = list[i].token(sign);
    values[i] = value_of ? value_of(token, i + 1) : token.number;
  }
  return {sources, map.where(), std::move(stations), std::move(values)};
}

ReferenceAxis::ReferenceAxis(const Sources& sources, const Yaml& axis) {
  coordinates_.reserve(3);
  for (const auto* key : {"x", "y", "z"})
    coordinates_.push_back(read_profile(sources, axis.at(key), "values", Sign::any));
}

Triple ReferenceAxis::at(double fraction) const {
  return {coordinates_[0].at(fraction), coordinates_[1].at(fraction), coordinates_[2].at(fraction)};
}

std::vector<double> ReferenceAxis::stations() const {
  std::vector<double> all;
  for (const auto& each : coordinates_)
    all.insert(all.end(), each.stations().begin(), each.stations().end());
  return all;
}

double ReferenceAxis::fraction_at(double height) const {
  const auto& grid = coordinates_[2].stations();
  for (std::size_t i = 1; i < grid.size(); ++i)
    if (const double low = coordinates_[2].at(grid[i - 1]), high = coordinates_[2].at(grid[i]);
        low < height && height <= high)
      return std::lerp(grid[i - 1], grid[i], (height - low) / (high - low));
  return 0;
}

}  // namespace fieldcast::decks::wind
