#pragma once

#include "runtime/surrogate/kernel.hpp"
#include "surrogate/dense.hpp"

namespace fieldcast {

/// Lays out points, one in each column, as a kernel's centres.
[[nodiscard]] Rows kernel_centres(const dense::Matrix& points);

/// The correlations among the centres. Only the upper triangle is valid.
[[nodiscard]] dense::Matrix correlation_matrix(const Kernel& kernel, const Rows& centres);

}  // namespace fieldcast
