#pragma once

#include <cmath>
#include <optional>

#include "core/error.hpp"

// Each returns an option's value, or throws InputError.
namespace fieldcast::cli {

inline double above_zero(const std::string& option, std::optional<double> value) {
  if (!value || !std::isfinite(*value) || *value <= 0)
    throw InputError({.key = option}, "needs a finite number above zero. Give one.");
  return *value;
}

inline int within(const std::string& option, int value, int least, int most) {
  if (value < least || value > most)
    throw InputError({.key = option}, "is {}. Give a number from {} to {}.", value, least, most);
  return value;
}

}  // namespace fieldcast::cli
