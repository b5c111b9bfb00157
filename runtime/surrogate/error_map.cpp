#include "runtime/surrogate/error_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {
namespace {

/// Beside its coordinates, a stored site has a score, a square and a reach.
constexpr std::size_t site_values = 3;

}  // namespace

ErrorMap::Reading ErrorMap::at(const double* unit, std::size_t left_out) const {
  if (empty()) return {};
  using Group = std::array<double, lane_group>;
  Group weights{}, sums{}, peaks{}, pulls{}, pulled{}, gaps;
  gaps.fill(INFINITY);
  for (std::size_t first = 0; first < sites.length(); first += lane_group) {
    Group plain{}, scaled{};
    for (std::size_t axis = 0; axis < sites.count(); ++axis) {
      const double* row = sites[axis] + first;
      for (std::size_t j = 0; j < lane_group; ++j) {
        const double square = (unit[axis] - row[j]) * (unit[axis] - row[j]);
        plain[j] += square;
        scaled[j] += precisions[axis] * square;
      }
    }
    constexpr double far = 1e30;
    for (auto j = sites.length() - first; j < lane_group; ++j) plain[j] = scaled[j] = far;
    if (left_out - first < lane_group) plain[left_out - first] = scaled[left_out - first] = far;
    for (std::size_t j = 0; j < lane_group; ++j) {
      const double root = 1 / ((1 + scaled[j]) * (1 + scaled[j])), weight = root * root;
      const double inverse = 1 / (plain[j] + 1 / far), pull = inverse * inverse;
      const double near = std::min(1.0, reaches[first + j] * inverse);
      weights[j] += weight;
      sums[j] += weight * scores[first + j];
      peaks[j] = std::max(peaks[j], near * near * scores[first + j]);
      pulls[j] += pull;
      pulled[j] += pull * squares[first + j];
      gaps[j] = std::min(gaps[j], plain[j]);
    }
  }
  const auto total = [](const Group& group) { return std::reduce(group.begin(), group.end()); };
  const double smooth = (total(sums) + level) / (total(weights) + 1);
  return {.factor = std::max(smooth, std::ranges::max(peaks)),
          .square = total(pulled) / total(pulls),
          .gap = std::ranges::min(gaps)};
}

Json write_error_map(const ErrorMap& map, Artifact& artifact, const std::string& path) {
  const auto axes = map.sites.count(), count = map.sites.length();
  auto& rows = artifact.arrays[path] = {{count, axes + site_values}, {}};
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t axis = 0; axis < axes; ++axis) rows.values.push_back(map.sites[axis][j]);
    rows.values.insert(rows.values.end(), {map.scores[j], map.squares[j], map.reaches[j]});
  }
  return {{"rows", path}, {"precisions", map.precisions}, {"level", map.level}};
}

ErrorMap read_error_map(const Json& entry, const ArtifactReader& reader, std::size_t axes) {
  ErrorMap map{.precisions = entry.at("precisions"), .level = entry.at("level")};
  const auto& rows = reader.rows(entry.at("rows"), axes + site_values);
  reader.require(map.precisions.size() == axes, "maps of the error");
  const auto count = rows.size() / (axes + site_values);
  map.sites = Rows(axes, count);
  map.scores = map.squares = map.reaches = AlignedVector(padded(count));
  for (std::size_t j = 0; j < count; ++j) {
    const double* row = &rows[j * (axes + site_values)];
    for (std::size_t axis = 0; axis < axes; ++axis) map.sites[axis][j] = row[axis];
    map.scores[j] = row[axes];
    map.squares[j] = row[axes + 1];
    map.reaches[j] = row[axes + 2];
  }
  return map;
}

}  // namespace fieldcast
