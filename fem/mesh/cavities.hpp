#pragma once

#include <functional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// Some `faces` of the surface, less those of each sealed cavity that their region takes in only on
/// its way from the outside. A region that singles out a cavity keeps it.
[[nodiscard]] Cells without_passed_cavities(Cells faces, const Mesh& mesh,
                                            const std::function<bool(const Point&)>& in_region);

}  // namespace fieldcast::fem
