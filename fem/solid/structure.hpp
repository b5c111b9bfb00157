#pragma once

#include "core/study.hpp"
#include "fem/algebra/solver_options.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/solid/attachment.hpp"
#include "fem/solid/damping.hpp"
#include "fem/solid/elements/element_set.hpp"
#include "fem/solid/linear_constraint.hpp"
#include "fem/solid/load_case.hpp"
#include "fem/solid/surface_term.hpp"
#include "fem/solid/tie.hpp"

namespace fieldcast::fem {

/// A structure under one load case, from the keys that all structural models share.
struct Structure : LoadCase {
  using Time = LoadTime;

  /// If it `takes_preload`, that is a second load case, in which any bolts are tightened.
  Structure(const Analysis& analysis, Time time, bool takes_preload = false);
  Structure(const Study& study, Time time) : Structure(Analysis(study), time) {}
  /// The same structure, with the same supports, under other loads.
  [[nodiscard]] Structure under(const LoadCase& other) const;

  /// Throws InputError unless every material has a density. `user` is what needs it.
  void require_density(std::string_view user) const;
  /// Throws InputError if it has spin or prescribed displacements. `user` is what cannot take them.
  void require_plain_loads(std::string_view user) const;
  /// The same, and also if it has a yield strength or takes its temperature from a field.
  void require_reducible(std::string_view user) const;
  /// Throws InputError if it has dampers, which couple its modes. `user` is what cannot take them.
  void require_modal_damping(std::string_view user) const;
  /// Throws InputError if a uniform property is out of its valid range at the inputs' `values`.
  void check_values(std::span<const double> values) const;
  [[nodiscard]] Effects effects(std::size_t input) const;
  /// For each cell, the index of its material.
  [[nodiscard]] std::vector<int> materials_of_cells(const Mesh& mesh) const;
  /// The result of summarise_body() at the nominal inputs.
  [[nodiscard]] Json summary() const;
  [[nodiscard]] bool has_dampers() const;
  [[nodiscard]] bool has_preload() const;
  [[nodiscard]] bool loaded() const {
    return !loads.empty() || !displacements.empty() || has_body_force() || temperature ||
           has_preload();
  }
  [[nodiscard]] bool can_yield() const;
  /// Whether its stiffness or mass depends on the temperature.
  [[nodiscard]] bool has_thermal_properties() const;

  Section section;   ///< The `[model]`.
  Section analysis;  ///< The same, or one of its analyses.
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
  std::vector<Tie> ties;
  std::vector<LinearConstraint> constraints;
  std::vector<SurfaceTerm> surface_terms;
  LoadCase preload;
  std::shared_ptr<HeatField> heat;  ///< Null unless a heat study gives its temperature.
  SolverOptions solver;
  bool from_deck =
      false;  ///< If so, its units are unknown, and it may have fewer modes than it asks for.
  bool lumped_mass = false;  ///< Of lines and linear cells.
};

}  // namespace fieldcast::fem
