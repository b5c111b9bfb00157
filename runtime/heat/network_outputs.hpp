#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "runtime/heat/network_spread.hpp"

namespace fieldcast {

/// Reconstructs the mesh's nodal temperatures from those of the aggregates. The nodes that lie
/// behind one another in the planes form a column.
struct NetworkNodes {
  NetworkNodes(const ArtifactReader& reader, const HeatNetwork& network);

  /// `place` is a node's column times the count of planes, plus its plane.
  [[nodiscard]] double temperature(std::size_t place, const double* aggregate_temperatures) const;

  std::size_t aggregates, planes;
  std::vector<std::size_t> mesh_node;  ///< The mesh's node number at each place.
  std::vector<double> weights;         ///< The weight of each aggregate in each column.
  std::vector<double> sd;  ///< Each column's standard deviation, relative to the whole field's.
};

/// One output of a network.
struct NetworkGauge {
  enum class Kind { weighted, highest, lowest, stored, flow, energy, travel };
  friend constexpr std::array<std::string_view, 7> enum_names(Kind /*kind*/) {
    return {"weighted", "highest", "lowest", "stored", "flow", "energy", "travel"};
  }

  NetworkGauge(const ArtifactReader& reader, const NetworkRecord& record, std::size_t index,
               const HeatNetwork& network, std::size_t inputs, std::size_t nodes);

  void update(std::span<const double> point);

  /// The watts of a flow or an energy. `powers` is as NetworkKernel::attempt() takes it, and
  /// `temperatures` is needed only if has_loads().
  [[nodiscard]] double flow(const HeatNetwork& network, const double* temperatures,
                            const double* powers) const;
  /// The watts by which a flow would be wrong, were every temperature wrong by one kelvin.
  [[nodiscard]] double sensitivity(const HeatNetwork& network, const double* temperatures) const;
  [[nodiscard]] bool is_temperature() const { return kind <= Kind::lowest; }
  [[nodiscard]] bool has_loads() const { return kind != Kind::weighted && weights.size() > 0; }

  Kind kind;
  double sd;  ///< The least standard deviation of its answers.
  ErrorIndicators::Weights spread;
  /// A weight for each aggregate of each plane. For a flow or an energy, as HeatNetwork::loads.
  PolynomialArray weights;
  PolynomialArray gains;            ///< A factor for each line of coils.
  std::vector<std::size_t> places;  ///< The nodes among which an extreme is sought.
};

}  // namespace fieldcast
