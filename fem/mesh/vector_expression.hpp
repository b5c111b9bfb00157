#pragma once

#include <array>

#include "core/expression.hpp"
#include "core/section.hpp"
#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// Three expressions, `[x, y, z]`: a position, a force, an acceleration.
class VectorExpression {
 public:
  VectorExpression() = default;
  explicit VectorExpression(std::array<Expression, 3> components)
      : components_(std::move(components)), place_(components_[0].place()) {}
  VectorExpression(const Setting& setting, std::span<const Input> inputs,
                   std::string_view locals = "");

  Point operator()(std::span<const double> inputs, const Locals& locals = {}) const;
  [[nodiscard]] const std::array<Expression, 3>& components() const { return components_; }
  [[nodiscard]] bool uses_input(std::size_t index) const;
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  std::array<Expression, 3> components_;
  Place place_;
};

}  // namespace fieldcast::fem
