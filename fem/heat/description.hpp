#pragma once

#include <numbers>
#include <optional>

#include "core/study.hpp"
#include "fem/effects.hpp"
#include "fem/heat/law.hpp"
#include "fem/heat/range.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fem::heat {

struct Material {
  Region region;
  Law conductivity;
  Law density{1};
  Law specific_heat{1};
  std::optional<Range> valid;
  Place place;
  bool has_density = false;

  [[nodiscard]] Range stated_range() const {
    return valid.value_or(Range{absolute_zero, infinity});
  }
};

/// Either a fixed temperature, or any of a flux, convection and radiation.
struct Boundary {
  Selection selection;
  std::optional<Law> temperature;
  std::optional<Law> flux;
  std::optional<Law> ambient;
  Law convection;
  std::optional<Law> emissivity;
  double stefan_boltzmann = 5.670374419e-8;  ///< In the study's units.

  /// Those that it has.
  [[nodiscard]] std::vector<const Law*> laws() const;
  /// Those that it holds, or that share in its heat.
  [[nodiscard]] std::vector<int> nodes(const Mesh& mesh, std::span<const double> inputs) const {
    return temperature ? selection.nodes(mesh, inputs)
                       : distinct(selection.faces(mesh, inputs).all_nodes());
  }
  /// At most `count` points at which it acts, spread over it.
  [[nodiscard]] std::vector<Point> places(const Mesh& mesh, std::span<const double> inputs,
                                          int count) const;
};

struct Source {
  Region region;
  Law strength;
  bool is_total = false;  ///< Whether that is the region's power, and not a density of power.
};

/// Equal coils in a row, which share one converter.
struct CoilRow {
  Expression start;
  Expression length;
  Expression gap{0};
  int count = 1;
  Law power{0};
};

/// Coils that surround a straight bar, which may move through them along its axis.
struct Inductor {
  Selection surface;
  int axis = 0;
  Expression frequency{1};
  Law resistivity{1};
  Law permeability{1};
  Expression efficiency{1};
  Law travel{0};
  double travelled = 0;                                  ///< Before the run began.
  double vacuum_permeability = 4e-7 * std::numbers::pi;  ///< In the study's units.
  std::vector<CoilRow> rows;
  Place place;
};

/// The `[model]` of a heat study, apart from its geometry.
struct Description {
  explicit Description(const Study& study);

  [[nodiscard]] bool transient() const { return duration.has_value(); }
  [[nodiscard]] Effects effects(std::size_t input) const;
  /// See assign_materials().
  [[nodiscard]] std::vector<int> materials_of_cells(const Mesh& mesh) const;

  Place place;
  UnitSystem units;
  std::vector<Material> materials;
  std::vector<Boundary> boundaries;
  std::vector<Source> sources;
  std::vector<Inductor> inductors;
  /// The ways in which heat enters, by name: the boundaries, the sources, then the inductors.
  std::vector<std::string> terms;

  std::optional<Expression> duration;
  std::optional<Expression> initial_temperature;
  std::optional<double> time_tolerance;  ///< In kelvin.
  bool always_implicit = false;
  int frames = 20;
  bool keep_frames = false;  ///< Whether the kept fields include every frame.
  double checkpoint_interval = 0;
  std::string petsc_options;
};

}  // namespace fieldcast::fem::heat
