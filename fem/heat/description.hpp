#pragma once

#include <algorithm>
#include <optional>

#include "core/study.hpp"
#include "fem/algebra/solver_options.hpp"
#include "fem/heat/load_term.hpp"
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

/// The `[model]` of a heat study, apart from its geometry.
struct Description {
  explicit Description(const Study& study);

  [[nodiscard]] bool transient() const { return duration.has_value(); }
  [[nodiscard]] Effects effects(std::size_t input) const;
  /// See assign_materials().
  [[nodiscard]] std::vector<int> materials_of_cells(const Mesh& mesh) const;
  [[nodiscard]] NodePairs remote_couplings(const Mesh& mesh) const;
  [[nodiscard]] bool any_load_uses(std::string_view locals) const;
  [[nodiscard]] bool any_load_law(const auto& test) const {
    return std::ranges::any_of(
        terms, [&](const auto& term) { return std::ranges::any_of(term->laws(), test); });
  }
  template <typename Term>
  [[nodiscard]] std::vector<const Term*> terms_of() const {
    std::vector<const Term*> found;
    for (const auto& term : terms)
      if (const auto* typed = dynamic_cast<const Term*>(term.get())) found.push_back(typed);
    return found;
  }

  Place place;
  UnitSystem units;
  std::vector<Material> materials;
  std::vector<std::shared_ptr<const LoadTerm>> terms;  ///< In the order of read_load_terms().

  std::optional<Expression> duration;
  std::optional<Expression> initial_temperature;
  std::optional<double> time_tolerance;  ///< In kelvin.
  bool always_implicit = false;
  int frames = 20;
  bool keep_frames = false;  ///< Whether the kept fields include every frame.
  double checkpoint_interval = 0;
  SolverOptions solver;
};

}  // namespace fieldcast::fem::heat
