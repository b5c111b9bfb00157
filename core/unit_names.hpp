#pragma once

#include <map>
#include <optional>
#include <string>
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

/// A unit in terms of SI's base units and the radian.
struct BaseUnits {
  std::map<std::string, int> powers;  ///< By symbol, such as "kg".
  Conversion conversion;
};

/// Nothing if the unit is not known, or could mean two things.
[[nodiscard]] std::optional<BaseUnits> base_units_of(std::string_view unit);

}  // namespace fieldcast
