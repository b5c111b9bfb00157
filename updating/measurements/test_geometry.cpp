#include "updating/measurements/test_geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast::updating {
namespace {

Triple plus(const Triple& a, const Triple& b, double factor) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}
double dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace

/// A coordinate system, in global terms. Its angles are in degrees: (r, theta, z) for a cylindrical
/// one, and (r, theta from z, phi) for a spherical one.
struct TestGeometry::Frame {
  int kind = cartesian;
  Triple origin{};
  std::array<Triple, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  [[nodiscard]] Triple vector(const Triple& local) const {
    return plus(plus(plus({}, axes[0], local[0]), axes[1], local[1]), axes[2], local[2]);
  }

  [[nodiscard]] Triple point(Triple local) const {
    const double r = local[0];
    const double theta = local[1] * std::numbers::pi / 180;
    const double phi = local[2] * std::numbers::pi / 180;
    if (kind == cylindrical) local = {r * std::cos(theta), r * std::sin(theta), local[2]};
    if (kind == spherical)
      local = {r * std::sin(theta) * std::cos(phi), r * std::sin(theta) * std::sin(phi),
               r * std::cos(theta)};
    return plus(origin, vector(local), 1);
  }

  /// The direction in which one coordinate grows at a global point.
  [[nodiscard]] Triple direction(int component, const Triple& at) const {
    if (kind == cartesian) return axes[component];
    const auto offset = plus(at, origin, -1);
    const double x = dot(offset, axes[0]);
    const double y = dot(offset, axes[1]);
    const double azimuth = std::atan2(y, x);
    const auto outward = vector({std::cos(azimuth), std::sin(azimuth), 0});
    const auto around = cross(axes[2], outward);
    if (kind == cylindrical) return std::array{outward, around, axes[2]}[component];
    const double polar = std::atan2(std::hypot(x, y), dot(offset, axes[2]));
    const auto radial = plus(plus({}, outward, std::sin(polar)), axes[2], std::cos(polar));
    return std::array{radial, cross(around, radial), around}[component];
  }
};

void TestGeometry::add(Dataset& dataset) {
  const auto triple = [](const std::vector<double>& values, std::size_t first) {
    return Triple{values[first], values[first + 1], values[first + 2]};
  };
  if (dataset.type == 164) {
    dataset.skip(1);
    const double per_metre = dataset.line(1)[0];
    if (per_metre <= 0)
      throw InputError(dataset.place(), "the unit of length is {:g}. Export the file again.",
                       per_metre);
    unit_ = 1 / per_metre;
  }
  if (dataset.type == 2420) add_matrix_systems(dataset);
  while (dataset.type == 15 && !dataset.ended()) {
    const auto record = dataset.line(7);
    nodes_[dataset.whole(record[0])] = {dataset.whole(record[1]), dataset.whole(record[2]),
                                        triple(record, 4), dataset.place()};
  }
  // Dataset 2411 gives global coordinates, whichever system a node names.
  while (dataset.type == 2411 && !dataset.ended()) {
    const auto record = dataset.line(3);
    auto& node = nodes_[dataset.whole(record[0])];
    node = {0, dataset.whole(record[2]), {}, dataset.place()};
    node.coordinates = triple(dataset.numbers(3), 0);
  }
  while (dataset.type == 18 && !dataset.ended()) {
    const auto record = dataset.line(3);
    auto& system = systems_[dataset.whole(record[0])];
    system = {dataset.whole(record[1]), dataset.whole(record[2]), {}, dataset.place()};
    dataset.skip(1);
    const auto points = dataset.numbers(9);
    system.points = {triple(points, 0), triple(points, 3), triple(points, 6)};
  }
}

/// The rows of each system's matrix are its three axes and its origin, in global terms.
void TestGeometry::add_matrix_systems(Dataset& dataset) {
  dataset.skip(2);
  while (!dataset.ended()) {
    const auto record = dataset.line(2);
    const int label = dataset.whole(record[0]);
    auto& system = systems_[label];
    system = {dataset.whole(record[1]), label, {}, dataset.place()};
    dataset.skip(1);
    std::array<Triple, 4> rows{};
    for (auto& row : rows) std::copy_n(dataset.numbers(3).begin(), 3, row.begin());
    const auto& [x, y, z, origin] = rows;
    const auto miss = plus(cross(z, x), y, -1);
    if (std::max({std::abs(dot(x, x) - 1), std::abs(dot(z, z) - 1), std::abs(dot(x, z)),
                  std::sqrt(dot(miss, miss))}) > 1e-2)
      throw InputError(system.place,
                       "the axes of coordinate system {} are not of unit length, square and "
                       "right-handed. Export the file again.",
                       label);
    system.points = {origin, plus(origin, x, 1), plus(origin, z, 1)};
  }
}

TestGeometry::Frame TestGeometry::frame(int system, const Place& user, std::size_t depth) const {
  const auto found = systems_.find(system);
  // Programs number the global system 0 or 1, and seldom write it out.
  if (found == systems_.end() && (system == 0 || system == 1)) return {};
  if (found == systems_.end())
    throw InputError(user,
                     "refers to coordinate system {}, which no dataset 18 or 2420 defines. Export "
                     "the systems too, or global directions.",
                     system);
  const auto& [kind, reference, points, place] = found->second;
  if (depth > systems_.size() || kind < cartesian || kind > spherical)
    throw InputError(
        place,
        "coordinate system {} is of no known type, or rests on itself. Export the file "
        "again.",
        system);
  const auto parent = reference == system ? Frame() : frame(reference, place, depth + 1);
  const auto origin = parent.point(points[0]);
  const auto x = unit_direction(plus(parent.point(points[1]), origin, -1), place);
  const auto y = unit_direction(cross(plus(parent.point(points[2]), origin, -1), x), place);
  return {kind, origin, {x, y, cross(x, y)}};
}

Sensor TestGeometry::sensor(int node, int component, std::optional<double> unit) const {
  const auto& [definition, displacement, coordinates, place] = nodes_.at(node);
  const auto at = frame(definition, place).point(coordinates);
  return {fmt::format("{}{}", node, "xyz"[component]), plus({}, at, unit.value_or(unit_)),
          frame(displacement, place).direction(component, at), place};
}

}  // namespace fieldcast::updating
