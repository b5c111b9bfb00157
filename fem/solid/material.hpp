#pragma once

#include <optional>

#include "fem/mesh/vector_expression.hpp"
#include "fem/solid/mandel.hpp"

namespace fieldcast::fem {

/// Local axes, from the direction of the first and a direction in the plane of the first two.
class LocalAxes {
 public:
  LocalAxes() = default;
  /// Reads the `axes` of a section. Without that key they are the global ones.
  LocalAxes(const Section& section, std::span<const Input> inputs, std::string_view locals = "");

  /// The three unit axes, as columns.
  [[nodiscard]] Eigen::Matrix3d operator()(std::span<const double> inputs,
                                           const Locals& place = {}) const;
  [[nodiscard]] bool uses_input(std::size_t index) const;
  [[nodiscard]] bool is_global() const { return given_.empty(); }

 private:
  std::vector<VectorExpression> given_;
};

/// A linear elastic material, isotropic or orthotropic. Each property may vary with position.
struct Material {
  /// The constants along the material's own axes 1, 2 and 3.
  struct Orthotropy {
    std::array<Expression, 3> youngs_moduli;
    std::array<Expression, 3> poisson_ratios;  ///< 12, 13 and 23.
    std::array<Expression, 3> shear_moduli;    ///< 12, 13 and 23.
    /// Each is multiplied by `thermal_expansion`.
    std::array<Expression, 3> expansions{Expression(1), Expression(1), Expression(1)};
    LocalAxes axes;
  };

  /// The compliance along the material's own axes, in Mandel notation.
  [[nodiscard]] Matrix6 compliance(std::span<const double> inputs, const Locals& place) const;
  /// The thermal expansion along those axes. It is zero if none is given.
  [[nodiscard]] Point expansion(std::span<const double> inputs, const Locals& place) const;
  /// Those axes in a solid, as columns.
  [[nodiscard]] Eigen::Matrix3d axes(std::span<const double> inputs, const Locals& place) const {
    return orthotropy ? orthotropy->axes(inputs, place) : Eigen::Matrix3d::Identity();
  }
  /// The weights that turn stress components into the elastic strain along a unit `direction`,
  /// where the material has these `own_axes`.
  [[nodiscard]] Stress strain_weights(const Point& direction, const Eigen::Matrix3d& own_axes,
                                      std::span<const double> inputs, const Locals& place) const;
  /// Every formula of its elasticity.
  [[nodiscard]] std::vector<Expression> elastic_constants() const;
  [[nodiscard]] bool elasticity_uses(std::size_t input) const;
  [[nodiscard]] bool expansion_uses(std::size_t input) const;

  Place place;
  std::string name;
  Expression youngs_modulus;  ///< If it is orthotropic, along its first axis.
  Expression poisson_ratio;   ///< Zero if it is orthotropic.
  std::optional<Expression> density;
  std::optional<Expression> thermal_expansion;
  std::optional<Orthotropy> orthotropy;
  std::optional<Expression> yield_strength;
};

/// Reads `[[model.materials]]`. With a `temperature`, their properties may depend on T.
[[nodiscard]] std::vector<Material> read_materials(
    const Section& model, std::span<const Input> inputs,
    const std::shared_ptr<const TemperatureField>& temperature);

/// The index of the `material` that an entry names. With one material, it need not name it.
[[nodiscard]] int choose_material(const Section& entry, std::span<const Material> materials);

}  // namespace fieldcast::fem
