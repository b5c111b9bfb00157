#pragma once

#include <optional>
#include <span>
#include <string>

#include "decks/triple.hpp"

namespace fieldcast::decks {

/// The formula in x, y and z of the least degree, up to 2, with the `given` values at the `places`.
[[nodiscard]] std::optional<std::string> polynomial_through(std::span<const Triple> places,
                                                            std::span<const double> given);

}  // namespace fieldcast::decks
