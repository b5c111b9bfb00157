#pragma once

#include <optional>
#include <string_view>

#include "core/measures.hpp"

namespace fieldcast {

struct Conversion {
  double factor = 1;
  double offset = 0;

  double operator()(double value) const { return factor * value + offset; }
};

/// From a unit, as UDUNITS-2 or an engineer writes it, to the measure's SI unit. Nothing if the
/// unit is not known, or is of another measure.
[[nodiscard]] std::optional<Conversion> conversion_to_si(std::string_view unit,
                                                         const Measure& measure);

}  // namespace fieldcast
