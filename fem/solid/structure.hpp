#pragma once

#include "core/study.hpp"
#include "fem/algebra/solver_options.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/solid/attachment.hpp"
#include "fem/solid/damping.hpp"
#include "fem/solid/elements/element_set.hpp"
#include "fem/solid/surface_term.hpp"

namespace fieldcast::fem {

/// An isotropic, linear elastic material. Each property may vary with position.
struct Material {
  Place place;
  Expression youngs_modulus;
  Expression poisson_ratio;
  std::optional<Expression> density;
  std::optional<Expression> thermal_expansion;
};

struct Support {
  Selection where;
  std::bitset<6> fixed;
};

/// A pressure, a total force spread evenly, and a total moment.
struct Load {
  Selection where;
  std::optional<Expression> pressure;
  std::optional<VectorExpression> force;
  std::optional<VectorExpression> moment;

  [[nodiscard]] Cells cells(const Mesh& mesh, std::span<const double> inputs) const {
    return pressure ? where.faces(mesh, inputs) : where.boundary(mesh, inputs);
  }
};

/// The keys of a study's `[model]` that all structural models share.
struct Structure {
  enum class Time { absent, present };
  Structure(const Study& study, Time time);

  /// Throws InputError unless every material has a density. `user` is what needs it.
  void require_density(std::string_view user) const;
  /// Throws InputError if it has members. `user` is what cannot take them.
  void require_solids_alone(std::string_view user) const;
  /// Throws InputError if a uniform property is out of its valid range at the inputs' `values`.
  void check_values(std::span<const double> values) const;
  [[nodiscard]] Effects effects(std::size_t input) const;
  /// For each cell after the solid ones, the entry of `members` that holds it.
  [[nodiscard]] std::vector<int> sets_of_members(const Mesh& mesh) const;
  /// For each cell, the index of its material.
  [[nodiscard]] std::vector<int> materials_of_cells(const Mesh& mesh) const;
  /// The result of summarise_body() at the nominal inputs.
  [[nodiscard]] Json summary() const;
  [[nodiscard]] bool loaded() const { return !loads.empty() || gravity || temperature; }

  Section section;
  UnitSystem units;
  std::vector<Input> inputs;
  std::vector<double> nominal;
  Geometry geometry;
  DampingLaw damping;
  std::vector<Region> regions;  ///< One for each material.
  std::vector<Material> materials;
  std::vector<Members> members;
  std::vector<Support> supports;
  std::vector<Attachment> attachments;
  std::vector<SurfaceTerm> surface_terms;
  std::vector<Load> loads;
  std::optional<VectorExpression> gravity;
  std::optional<Expression> temperature;  ///< The rise above the stress-free state.
  SolverOptions solver;
};

}  // namespace fieldcast::fem
