#include "runtime/heat/network_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/format/reduced.hpp"

namespace fieldcast {

NetworkNodes::NetworkNodes(const ArtifactReader& reader, const HeatNetwork& network)
    : lumps(network.lumps), planes(network.planes), sd(reader.array("nodes/sd")) {
  weights = reader.array("nodes/weights", sd.size() * lumps);
  mesh_node = read_indices(reader, "nodes/mesh_node", sd.size() * planes);
  reader.require(mesh_node.size() == sd.size() * planes, "nodes");
}

double NetworkNodes::temperature(std::size_t place, const double* lump_temperatures) const {
  const double* own = &weights[place / planes * lumps];
  return std::transform_reduce(own, own + lumps, lump_temperatures + place % planes * lumps, 0.0);
}

NetworkGauge::NetworkGauge(const ArtifactReader& reader, const Json& entry, std::size_t index,
                           const HeatNetwork& network, std::size_t inputs, std::size_t nodes)
    : sd(entry.at("sd")), spread(entry.value("spread", ErrorSigns::Weights{})) {
  const auto name = [&](const char* part) { return fmt::format("outputs/{}/{}", index, part); };
  const auto* found =
      std::find(kind_names.begin(), kind_names.end(), entry.at("kind").get<std::string>());
  reader.require(found != kind_names.end(), "outputs");
  kind = static_cast<Kind>(found - kind_names.begin());
  if (kind == Kind::weighted) weights = {reader, name("weights"), inputs, network.size()};
  if (kind == Kind::highest || kind == Kind::lowest)
    places = read_indices(reader, name("places"), nodes);
  if (entry.value("loads", false) && kind != Kind::weighted)
    weights = {reader, name("weights"), inputs, network.loads.size()};
  if (entry.value("lines", false)) gains = {reader, name("gains"), inputs, network.lines.size()};
}

void NetworkGauge::update(std::span<const double> point) {
  weights.update(point);
  gains.update(point);
}

double NetworkGauge::flow(const HeatNetwork& network, const double* temperatures,
                          const double* powers) const {
  double sum = 0;
  for (std::size_t line = 0; line < gains.size(); ++line)
    sum += gains[line] * std::transform_reduce(network.lengths.begin(), network.lengths.end(),
                                               powers + line * network.planes, 0.0);
  for (std::size_t i = 0; has_loads() && i < network.size(); ++i) {
    const double variable = network.load_variable(temperatures[i]);
    double load = 0;
    for (auto term = network.load_terms; term-- > 0;)
      load = load * variable + weights[term * network.size() + i];
    sum += load;
  }
  return sum;
}

double NetworkGauge::sensitivity(const HeatNetwork& network, const double* temperatures) const {
  double sum = 0;
  for (std::size_t i = 0; has_loads() && i < network.size(); ++i) {
    const double variable = network.load_variable(temperatures[i]);
    double slope = 0;
    for (auto term = network.load_terms; term-- > 1;)
      slope = slope * variable + static_cast<double>(term) * weights[term * network.size() + i];
    sum += std::abs(slope);
  }
  return 2 * sum / network.span();
}

}  // namespace fieldcast
