#include "fem/mesh/vector_expression.hpp"

#include <algorithm>

namespace fieldcast::fem {

VectorExpression::VectorExpression(const Setting& setting, std::span<const Input> inputs,
                                   std::string_view locals)
    : place_(setting.place()) {
  const auto items = setting.list(3);
  for (int i = 0; i < 3; ++i) components_[i] = Expression(items[i], inputs, locals);
}

Point VectorExpression::operator()(std::span<const double> inputs, const Locals& locals) const {
  return {components_[0](inputs, locals), components_[1](inputs, locals),
          components_[2](inputs, locals)};
}

bool VectorExpression::uses_input(std::size_t index) const {
  return std::ranges::any_of(components_, [&](const auto& each) { return each.uses_input(index); });
}

}  // namespace fieldcast::fem
