#pragma once

#include <functional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// Removes from `faces` the wall of each sealed cavity that the region connects to the outer
/// surface. A region that selects a cavity separately keeps it.
[[nodiscard]] Cells without_passed_cavities(Cells faces, const Mesh& mesh,
                                            const std::function<bool(const Point&)>& in_region);

}  // namespace fieldcast::fem
