#include "runtime/heat/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/heat/network_record.hpp"

namespace fieldcast {

void CoilLine::mean_powers(const PolynomialArray& places, double travelled, double distance,
                           double* powers) const {
  const auto planes = places.size();
  const double from = position(travelled) + std::min(distance, 0.0);
  const double way = std::max(std::abs(distance), 1e-7 * stride);
  std::fill_n(powers, planes, 0.0);
  for (std::size_t coil = 0; coil < row_of.size(); ++coil) {
    const double start = edges[2 * coil] - from, end = edges[2 * coil + 1] - from;
    if (places[planes - 1] + way < start || places[0] > end) continue;
    const double power = rows[row_of[coil]][0] / way;
    for (std::size_t p = 0; p < planes; ++p)
      powers[p] +=
          power * std::max(std::min(end - places[p], way) - std::max(start - places[p], 0.0), 0.0);
  }
}

double CoilLine::longest_step(const PolynomialArray& places, double travelled) const {
  const double tail = position(travelled) + places[0];
  const double nose = position(travelled) + places[places.size() - 1];
  double clear = std::numeric_limits<double>::infinity();
  for (std::size_t coil = 0; coil < row_of.size(); ++coil)
    clear = std::min(clear, std::max(edges[2 * coil] - nose, tail - edges[2 * coil + 1]));
  return std::max(clear, stride) / std::abs(speed());
}

HeatNetwork::HeatNetwork(const ArtifactReader& reader, const NetworkRecord& record,
                         std::size_t inputs)
    : aggregates(record.aggregates),
      planes(record.planes),
      materials(record.materials),
      table_count(record.tables),
      pieces(record.pieces),
      load_terms(record.load_terms),
      low(record.temperatures[0]),
      high(record.temperatures[1]),
      table_of(reader.indices("table_of", table_count)),
      constrained(reader.indices("held", aggregates)),
      limits(reader.array("limits", 2 * aggregates)) {
  reader.require(table_of.size() == aggregates && span() > 1e-6 && span() < 1e9, "tables");
  const auto array = [&](const std::string& name, std::size_t size) {
    return PolynomialArray(reader, name, inputs, size);
  };
  capacities = array("capacities", aggregates);
  conduction = array("conduction", materials * aggregates * aggregates);
  decay = array("decay", materials * aggregates);
  tables = array("tables", table_count * (pieces + 1) * (1 + materials));
  places = array("places", planes);
  axial = array("axial", 1);
  start = array("start", size());
  if (!constrained.empty())
    constrained_temperatures = array("held_temperatures", constrained.size());
  loads = array("loads", size() * load_terms);
  lengths.assign(planes, 1);

  for (const auto& entry : record.lines) {
    const auto name = [line = lines.size()](const std::string& part) {
      return fmt::format("lines/{}/{}", line, part);
    };
    auto& line = lines.emplace_back();
    for (std::size_t row = 0; row < entry.rows; ++row)
      line.rows.push_back(array(name(fmt::format("rows/{}", row)), 1));
    line.row_of = reader.indices(name("row_of"), entry.rows);
    line.stride = entry.stride;
    line.motion = array(name("motion"), 2);
    line.edges = array(name("edges"), 2 * line.row_of.size());
    line.surface_weights = array(name("rim"), aggregates);
    line.depth = array(name("depth"), pieces + 1);
    line.shares = array(name("shares"), aggregates * entry.levels);
    reader.require(line.stride > 0 && line.shares.size() >= 2 * aggregates, "coils");
  }
}

HeatNetwork::Changes HeatNetwork::update(std::span<const double> point) {
  Changes changes;
  for (auto* array : {&capacities, &conduction, &decay, &tables, &places, &axial})
    changes.body |= array->update(point);
  changes.loads = loads.update(point);
  for (auto* array : {&start, &constrained_temperatures}) array->update(point);
  for (auto& line : lines) {
    for (auto* array : {&line.surface_weights, &line.shares}) changes.body |= array->update(point);
    for (auto* array : {&line.motion, &line.edges, &line.depth}) array->update(point);
    for (auto& row : line.rows) row.update(point);
  }
  for (std::size_t p = 0; changes.body && planes > 1 && p < planes; ++p)
    lengths[p] = (places[std::min(p + 1, planes - 1)] - places[p > 0 ? p - 1 : 0]) / 2;
  return changes;
}

void HeatNetwork::find_temperatures(const double* enthalpies, double* temperatures) const {
  const double per_kelvin = static_cast<double>(pieces) / span(), last = pieces - 1.0;
  const auto stride = 1 + materials;
  for (std::size_t aggregate = 0; aggregate < aggregates; ++aggregate) {
    const double* table = table_row(table_of[aggregate], 0);
    for (auto i = aggregate; i < size(); i += aggregates) {
      const double place = enthalpies[i] * per_kelvin;
      const auto piece = static_cast<int>(std::min(std::max(0.0, place), last));
      const double* below = table + piece * stride;
      temperatures[i] = *below + (place - piece) * (below[stride] - *below);
    }
  }
}

double HeatNetwork::enthalpy_at(std::size_t aggregate, double temperature) const {
  const auto at = [&](std::size_t row) { return *table_row(table_of[aggregate], row); };
  std::size_t piece = 0;
  for (auto beyond = pieces; beyond - piece > 1;) {
    const auto middle = (piece + beyond) / 2;
    (at(middle) <= temperature ? piece : beyond) = middle;
  }
  return (piece + (temperature - at(piece)) / (at(piece + 1) - at(piece))) * span() / pieces;
}

}  // namespace fieldcast
