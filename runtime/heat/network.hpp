#pragma once

#include <span>
#include <vector>

#include "runtime/format/polynomial_array.hpp"

namespace fieldcast {

struct NetworkRecord;

/// Induction coils along a line, through which the planes of a network move.
struct CoilLine {
  /// The mean power for each metre of bar at each of `places`, while the bar moves on by `distance`
  /// from having travelled `travelled`.
  void mean_powers(const PolynomialArray& places, double travelled, double distance,
                   double* powers) const;
  /// How long a step may be, if no coil or gap is to be passed over.
  [[nodiscard]] double longest_step(const PolynomialArray& places, double travelled) const;

  [[nodiscard]] double position(double travelled) const { return motion[0] + travelled; }
  [[nodiscard]] double speed() const { return motion[1]; }

  PolynomialArray motion;             ///< The travel at time zero, and its rate.
  PolynomialArray edges;              ///< The start and the end of each coil.
  std::vector<PolynomialArray> rows;  ///< Each holds the watts that a metre of bar absorbs.
  std::vector<std::size_t> row_of;    ///< The index in `rows` of each coil.
  double stride = 0;                  ///< The farthest that the bar may move in one step.
  PolynomialArray surface_weights;    ///< Each aggregate's weight in the surface temperature.
  /// The skin depth as an index of `shares`, at equal steps of that temperature.
  PolynomialArray depth;
  PolynomialArray shares;  ///< For each skin depth, each aggregate's fraction of the power.
};

/// A heat model reduced by aggregation: each aggregate is a set of nodes that keep nearly one
/// temperature. In a bar in induction coils they divide the cross-section, and are repeated in each
/// plane of the mesh. Any other body is one plane, a metre long. Within a plane,
///
///     capacity de/dt = load(T) / length - sum over materials of conduction u,
///
/// where an aggregate's temperature T and Kirchhoff potentials u are tables of its enthalpy e. That
/// is in kelvin: it equals T - low at both ends of the network's range of temperatures.
struct HeatNetwork {
  /// What an update has changed.
  struct Changes {
    bool body = false;
    bool loads = false;
  };

  HeatNetwork(const ArtifactReader& reader, const NetworkRecord& record, std::size_t inputs);

  /// Evaluates the arrays at these centred variables.
  Changes update(std::span<const double> point);

  [[nodiscard]] std::size_t size() const { return planes * aggregates; }
  [[nodiscard]] double span() const { return high - low; }
  /// A temperature on the scale of the loads' polynomials, from -1 to 1.
  [[nodiscard]] double load_variable(double temperature) const {
    return 2 * (temperature - low) / span() - 1;
  }
  /// A row of a table: the temperature, and then each material's potential.
  [[nodiscard]] const double* table_row(std::size_t table, std::size_t row) const {
    return &tables[(table * (pieces + 1) + row) * (1 + materials)];
  }
  /// Converts the enthalpy of each aggregate of each plane.
  void find_temperatures(const double* enthalpies, double* temperatures) const;
  [[nodiscard]] double enthalpy_at(std::size_t aggregate, double temperature) const;

  std::size_t aggregates, planes, materials, table_count, pieces, load_terms;
  double low, high;
  std::vector<std::size_t> table_of;     ///< The table that each aggregate uses.
  std::vector<std::size_t> constrained;  ///< The aggregates that have a Dirichlet condition.
  std::vector<double> limits;            ///< Each aggregate's least and greatest temperature.

  PolynomialArray capacities;  ///< Each aggregate's heat capacity per metre.
  PolynomialArray conduction;  ///< A matrix for each material.
  PolynomialArray decay;       ///< For each material, a diagonal upper bound on that matrix.
  PolynomialArray tables;
  PolynomialArray places;  ///< The axial coordinate of each plane.
  PolynomialArray axial;   ///< The cross-section over its capacity.
  PolynomialArray start;   ///< The temperatures at time zero.
  PolynomialArray constrained_temperatures;
  PolynomialArray
      loads;  ///< Watts into each aggregate of each plane, by powers of load_variable().
  std::vector<CoilLine> lines;
  std::vector<double> lengths;  ///< The length of bar that each plane represents.
};

}  // namespace fieldcast
