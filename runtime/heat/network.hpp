#pragma once

#include <span>
#include <vector>

#include "core/json.hpp"
#include "runtime/format/input_array.hpp"

namespace fieldcast {

/// A count in an artifact's manifest. Throws InputError unless it is from 1 to `most`.
[[nodiscard]] std::size_t read_count(const ArtifactReader& reader, const Json& value,
                                     std::size_t most);
/// An artifact's array of indices. Throws InputError unless each is below `limit`.
[[nodiscard]] std::vector<std::size_t> read_indices(const ArtifactReader& reader,
                                                    const std::string& name, std::size_t limit);

/// Induction coils along a line, through which the planes of a network move.
struct CoilLine {
  /// The mean power for each metre of bar at each of `places`, while the bar moves on by `distance`
  /// from having travelled `travelled`.
  void mean_powers(const InputArray& places, double travelled, double distance,
                   double* powers) const;
  /// How long a step may be, if no coil or gap is to be passed over.
  [[nodiscard]] double longest_step(const InputArray& places, double travelled) const;

  [[nodiscard]] double position(double travelled) const { return motion[0] + travelled; }
  [[nodiscard]] double speed() const { return motion[1]; }

  InputArray motion;                ///< The travel at time zero, and its rate.
  InputArray edges;                 ///< The start and the end of each coil.
  std::vector<InputArray> rows;     ///< Each holds the watts that a metre of bar absorbs.
  std::vector<std::size_t> row_of;  ///< For each coil.
  double stride = 0;                ///< The farthest that the bar may move in one step.
  InputArray rim;                   ///< The lumps' shares in the temperature of the surface.
  InputArray depth;   ///< The level of the skin depth, at equal steps of that temperature.
  InputArray shares;  ///< At each level, each lump's share of the power.
};

/// A heat model reduced to lumps: sets of nodes that keep nearly one temperature. The lumps of a
/// bar in induction coils divide its cross-section, and are repeated in each plane of its mesh. Any
/// other body is one plane, a metre long. Within a plane,
///
///     capacity de/dt = load(T) / length - sum over materials of conduction u,
///
/// where a lump's temperature T and Kirchhoff potentials u are tables of its enthalpy e. That is in
/// kelvin: it equals T - low at both ends of the network's range of temperatures.
struct HeatNetwork {
  /// What an update has changed.
  struct Changes {
    bool body = false;
    bool loads = false;
  };

  /// `model` is the manifest's.
  HeatNetwork(const ArtifactReader& reader, const Json& model, std::size_t inputs);

  /// Moves to these centred variables.
  Changes update(std::span<const double> point);

  [[nodiscard]] std::size_t size() const { return planes * lumps; }
  [[nodiscard]] double span() const { return high - low; }
  /// A temperature on the scale of the loads' polynomials, from -1 to 1.
  [[nodiscard]] double load_variable(double temperature) const {
    return 2 * (temperature - low) / span() - 1;
  }
  /// A row of a table: the temperature, and then each material's potential.
  [[nodiscard]] const double* table_row(std::size_t table, std::size_t row) const {
    return &tables[(table * (pieces + 1) + row) * (1 + materials)];
  }
  /// For each lump of each plane.
  void find_temperatures(const double* enthalpies, double* temperatures) const;
  [[nodiscard]] double enthalpy_at(std::size_t lump, double temperature) const;

  std::size_t lumps, planes, materials, table_count, pieces, load_terms;
  double low, high;
  std::vector<std::size_t> table_of;  ///< For each lump.
  std::vector<std::size_t> held;      ///< The lumps whose temperature is given.
  std::vector<double> limits;         ///< For each lump, its lowest and highest temperature.

  InputArray capacities;  ///< Of the lumps, for each metre.
  InputArray conduction;  ///< A matrix for each material.
  InputArray decay;       ///< For each, a diagonal matrix that exceeds it.
  InputArray tables;
  InputArray places;  ///< Of the planes.
  InputArray axial;   ///< The cross-section over its capacity.
  InputArray start;   ///< The temperatures at time zero.
  InputArray held_temperatures;
  InputArray loads;  ///< Watts into each lump of each plane, for each power of load_variable().
  std::vector<CoilLine> lines;
  std::vector<double> lengths;  ///< That the planes stand for.
};

}  // namespace fieldcast
