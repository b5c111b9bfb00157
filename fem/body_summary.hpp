#pragma once

#include <functional>
#include <optional>

#include "core/json.hpp"
#include "core/units.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// The density in a cell, at a point of it. Nothing if the study gives none.
using DensityAt = std::function<std::optional<double>(int cell, const Point& point)>;

/// The "size" of a body's box, its "volume" and its own "mass", to four digits, and the names of
/// their units. A slip of units shows in these before it does in any result.
[[nodiscard]] Json summarise_body(const Mesh& mesh, const DensityAt& density, UnitSystem units,
                                  const std::function<double(int cell)>& section_size = {});

}  // namespace fieldcast::fem
