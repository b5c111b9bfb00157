#pragma once

#include <bitset>

#include "fem/effects.hpp"
#include "fem/mesh/selection.hpp"
#include "fem/solid/analysis.hpp"
#include "fem/solid/material.hpp"

namespace fieldcast::fem {

struct Support {
  Selection where;
  std::bitset<6> fixed;
  LocalAxes axes;
};

/// A prescribed displacement: a support whose fixed motions have these values.
struct Displacement {
  Support support;
  std::array<Expression, 6> values;
  int load_case = 0;  ///< Those of different cases add up, and those of one case must agree.
};

/// A pressure, a total force spread evenly, a total moment, and a force for each area or length.
struct Load {
  Selection where;
  std::optional<Expression> pressure;
  std::optional<VectorExpression> force;
  std::optional<VectorExpression> moment;
  std::optional<VectorExpression> traction;
  int dimension = 0;    ///< 2 if it needs faces, and 1 if it needs lines.
  bool follows = true;  ///< Whether its pressure turns with the surface.
  Expression phase;     ///< In degrees, by which a periodic load leads.

  [[nodiscard]] Cells cells(const Mesh& mesh, std::span<const double> inputs) const {
    return where.cells(dimension, mesh, inputs);
  }
  /// A load of no size, on the same cells.
  [[nodiscard]] Load blank() const { return {.where = where, .dimension = dimension}; }
  /// The formula of its pressure, and of each component of the rest.
  [[nodiscard]] std::vector<Expression> sizes() const;
};

/// A steady rotation of the whole structure.
struct Spin {
  VectorExpression axis;
  VectorExpression through;
  Expression frequency;

  [[nodiscard]] Point angular_velocity(std::span<const double> inputs) const;
  /// The gradient of the centrifugal acceleration.
  [[nodiscard]] Eigen::Matrix3d gradient(std::span<const double> inputs) const;
  [[nodiscard]] Point acceleration(std::span<const double> inputs, const Point& point) const {
    return gradient(inputs) * (point - through(inputs));
  }
};

/// All that loads a structure at once.
struct LoadCase {
  /// The force of gravity and spin on a unit mass at a point.
  [[nodiscard]] Point body_force(std::span<const double> inputs, const Point& point,
                                 double time = 0) const;
  [[nodiscard]] bool has_body_force() const { return gravity || spin; }
  void add_effects(std::size_t input, Effects& effects) const;

  std::vector<Load> loads;
  std::vector<Displacement> displacements;
  std::optional<VectorExpression> gravity;  ///< For a shaking base, minus its acceleration.
  std::optional<Spin> spin;
  std::optional<Expression> temperature;  ///< The rise above the stress-free state.
  bool tightens_bolts = true;
};

/// How the loads of an analysis vary in time.
enum class LoadTime { absent, present, periodic };

/// Reads the loads of one analysis.
class LoadCaseReader {
 public:
  explicit LoadCaseReader(const Analysis& analysis);

  /// The analysis's own loads, and those of its `combination` of load cases.
  [[nodiscard]] LoadCase applied(LoadTime time);
  /// The combination of load cases in its `preload`, if it has that key.
  [[nodiscard]] LoadCase preload();
  /// The temperature that these cases give together. Null without a `stress_free_temperature`.
  [[nodiscard]] std::shared_ptr<const TemperatureField> temperature_in(
      const LoadCase& main, const LoadCase& preload) const;

  std::vector<Section> rigid_surfaces;  ///< The loads that act on rigid surfaces.
  std::shared_ptr<HeatField> heat;      ///< If a case takes its temperature from a heat study.

 private:
  void add_combination(const Setting& combination, LoadTime time, LoadCase& sum);
  void add(const Section& keys, const std::string& factor, LoadTime time, LoadCase& sum);
  [[nodiscard]] Expression read_heat(const Setting& file);

  const Analysis& analysis_;
  std::span<const Input> inputs_;
  std::optional<Expression> stress_free_;
  int cases_ = 0;
};

}  // namespace fieldcast::fem
