#include "runtime/constraint.hpp"

namespace fieldcast {

Constraint::Constraint(std::string text, std::span<const Input> inputs, const Place& place)
    : tree_(std::move(text), inputs, place, {.of_conditions = true}) {
  if (!tree_.root().is_condition)
    throw InputError(place, "\"{}\" compares nothing. Write one like \"a + b <= 1\".",
                     tree_.text());
}

}  // namespace fieldcast
