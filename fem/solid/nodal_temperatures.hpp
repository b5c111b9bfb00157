#pragma once

#include "core/expression.hpp"
#include "fem/mesh/locator.hpp"

namespace fieldcast::fem {

/// The temperatures that a deck gives at its nodes, interpolated in its cells.
class NodalTemperatures final : public TemperatureField {
 public:
  /// The `mesh` must have its deck_nodes, and there is one of the `given` values for each of those.
  NodalTemperatures(std::shared_ptr<const Mesh> mesh, std::span<const double> given);

  double operator()(std::span<const double> inputs, const Locals& place) const override;
  [[nodiscard]] bool uses_input(std::size_t /*index*/) const override { return false; }

 private:
  std::shared_ptr<const Mesh> mesh_;
  Locator locator_;
  Eigen::VectorXd values_;
  // Each property of a material asks for the same point in turn.
  mutable Point last_point_ = Point::Constant(NAN);
  mutable double last_value_ = 0;
};

}  // namespace fieldcast::fem
