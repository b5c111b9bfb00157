#include "runtime/heat/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/format/reduced.hpp"

namespace fieldcast {

std::size_t read_count(const ArtifactReader& reader, const Json& value, std::size_t most) {
  const double count = value;
  reader.require(count >= 1 && count <= static_cast<double>(most), "counts");
  return static_cast<std::size_t>(count);
}

std::vector<std::size_t> read_indices(const ArtifactReader& reader, const std::string& name,
                                      std::size_t limit) {
  const auto& values = reader.array(name);
  const auto fits = [&](double value) { return value >= 0 && value < static_cast<double>(limit); };
  reader.require(std::all_of(values.begin(), values.end(), fits), "indices in " + name);
  return {values.begin(), values.end()};
}

void CoilLine::mean_powers(const InputArray& places, double travelled, double distance,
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

double CoilLine::longest_step(const InputArray& places, double travelled) const {
  const double tail = position(travelled) + places[0];
  const double nose = position(travelled) + places[places.size() - 1];
  double clear = std::numeric_limits<double>::infinity();
  for (std::size_t coil = 0; coil < row_of.size(); ++coil)
    clear = std::min(clear, std::max(edges[2 * coil] - nose, tail - edges[2 * coil + 1]));
  return std::max(clear, stride) / std::abs(speed());
}

HeatNetwork::HeatNetwork(const ArtifactReader& reader, const Json& model, std::size_t inputs)
    : lumps(read_count(reader, model.at("lumps"), 4096)),
      planes(read_count(reader, model.at("planes"), 100'000)),
      materials(read_count(reader, model.at("materials"), 1000)),
      table_count(read_count(reader, model.at("tables"), 4096)),
      pieces(read_count(reader, model.at("pieces"), 1 << 14)),
      load_terms(read_count(reader, model.at("load_terms"), 32)),
      low(model.at("temperatures").at(0)),
      high(model.at("temperatures").at(1)),
      table_of(read_indices(reader, "table_of", table_count)),
      held(read_indices(reader, "held", lumps)),
      limits(reader.array("limits", 2 * lumps)) {
  reader.require(table_of.size() == lumps && span() > 1e-6 && span() < 1e9, "tables");
  const auto array = [&](const std::string& name, std::size_t size) {
    return InputArray(reader, name, inputs, size);
  };
  capacities = array("capacities", lumps);
  conduction = array("conduction", materials * lumps * lumps);
  decay = array("decay", materials * lumps);
  tables = array("tables", table_count * (pieces + 1) * (1 + materials));
  places = array("places", planes);
  axial = array("axial", 1);
  start = array("start", size());
  if (!held.empty()) held_temperatures = array("held_temperatures", held.size());
  loads = array("loads", size() * load_terms);
  lengths.assign(planes, 1);

  for (const auto& entry : model.at("lines")) {
    const auto name = [line = lines.size()](const std::string& part) {
      return fmt::format("lines/{}/{}", line, part);
    };
    auto& line = lines.emplace_back();
    const auto rows = read_count(reader, entry.at("rows"), 100'000);
    for (std::size_t row = 0; row < rows; ++row)
      line.rows.push_back(array(name(fmt::format("rows/{}", row)), 1));
    line.row_of = read_indices(reader, name("row_of"), rows);
    line.stride = entry.at("stride");
    line.motion = array(name("motion"), 2);
    line.edges = array(name("edges"), 2 * line.row_of.size());
    line.rim = array(name("rim"), lumps);
    line.depth = array(name("depth"), pieces + 1);
    line.shares = array(name("shares"), lumps * read_count(reader, entry.at("levels"), 1000));
    reader.require(line.stride > 0 && line.shares.size() >= 2 * lumps, "coils");
  }
}

HeatNetwork::Changes HeatNetwork::update(std::span<const double> point) {
  Changes changes;
  for (auto* array : {&capacities, &conduction, &decay, &tables, &places, &axial})
    changes.body |= array->update(point);
  changes.loads = loads.update(point);
  for (auto* array : {&start, &held_temperatures}) array->update(point);
  for (auto& line : lines) {
    for (auto* array : {&line.rim, &line.shares}) changes.body |= array->update(point);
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
  for (std::size_t lump = 0; lump < lumps; ++lump) {
    const double* table = table_row(table_of[lump], 0);
    for (auto i = lump; i < size(); i += lumps) {
      const double place = enthalpies[i] * per_kelvin;
      const auto piece = static_cast<int>(std::min(std::max(0.0, place), last));
      const double* below = table + piece * stride;
      temperatures[i] = *below + (place - piece) * (below[stride] - *below);
    }
  }
}

double HeatNetwork::enthalpy_at(std::size_t lump, double temperature) const {
  const auto at = [&](std::size_t row) { return *table_row(table_of[lump], row); };
  std::size_t piece = 0;
  for (auto beyond = pieces; beyond - piece > 1;) {
    const auto middle = (piece + beyond) / 2;
    (at(middle) <= temperature ? piece : beyond) = middle;
  }
  return (piece + (temperature - at(piece)) / (at(piece + 1) - at(piece))) * span() / pieces;
}

}  // namespace fieldcast
