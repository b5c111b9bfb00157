#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "runtime/heat/network_spread.hpp"

namespace fieldcast {

/// The way from the temperatures of a network's lumps to those of the mesh's nodes. The nodes that
/// lie behind one another in the planes form a column.
struct NetworkNodes {
  NetworkNodes(const ArtifactReader& reader, const HeatNetwork& network);

  /// `place` is a node's column times the count of planes, plus its plane.
  [[nodiscard]] double temperature(std::size_t place, const double* lump_temperatures) const;

  std::size_t lumps, planes;
  std::vector<std::size_t> mesh_node;  ///< At each place.
  std::vector<double> weights;         ///< Of each lump in each column.
  std::vector<double> sd;  ///< Of each column's temperatures, over that of the whole field.
};

/// One output of a network.
struct NetworkGauge {
  enum class Kind { weighted, highest, lowest, stored, flow, energy, travel };
  static constexpr std::array<std::string_view, 7> kind_names{
      "weighted", "highest", "lowest", "stored", "flow", "energy", "travel"};

  /// `entry` is the output's in the manifest's model.
  NetworkGauge(const ArtifactReader& reader, const Json& entry, std::size_t index,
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
  double sd;  ///< The least that it states.
  ErrorSigns::Weights spread;
  /// For each lump of each plane; of a flow or an energy, like HeatNetwork::loads.
  InputArray weights;
  InputArray gains;                 ///< For each line of coils.
  std::vector<std::size_t> places;  ///< The nodes among which an extreme is sought.
};

}  // namespace fieldcast
