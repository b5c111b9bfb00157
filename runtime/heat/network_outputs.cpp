#include "runtime/heat/network_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/heat/network_record.hpp"

namespace fieldcast {

NetworkNodes::NetworkNodes(const ArtifactReader& reader, const HeatNetwork& network)
    : aggregates(network.aggregates), planes(network.planes), sd(reader.array("nodes/sd")) {
  weights = reader.array("nodes/weights", sd.size() * aggregates);
  mesh_node = reader.indices("nodes/mesh_node", sd.size() * planes);
  reader.require(mesh_node.size() == sd.size() * planes, "nodes");
}

double NetworkNodes::temperature(std::size_t place, const double* aggregate_temperatures) const {
  const double* own = &weights[place / planes * aggregates];
  return std::transform_reduce(own, own + aggregates,
                               aggregate_temperatures + place % planes * aggregates, 0.0);
}

NetworkGauge::NetworkGauge(const ArtifactReader& reader, const NetworkRecord& record,
                           std::size_t index, const HeatNetwork& network, std::size_t inputs,
                           std::size_t nodes) {
  const auto& entry = record.outputs[index];
  kind = entry.kind;
  sd = entry.sd;
  spread = entry.spread;
  const auto name = [&](const char* part) { return fmt::format("outputs/{}/{}", index, part); };
  if (kind == Kind::weighted) weights = {reader, name("weights"), inputs, network.size()};
  if (kind == Kind::highest || kind == Kind::lowest) places = reader.indices(name("places"), nodes);
  if (entry.loads && kind != Kind::weighted)
    weights = {reader, name("weights"), inputs, network.loads.size()};
  if (entry.lines) gains = {reader, name("gains"), inputs, network.lines.size()};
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
