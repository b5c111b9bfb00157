#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

// Small dense problems. Matrices are square, and stored column by column.
namespace fieldcast::twin {

using VectorFunction = std::function<void(std::span<const double> at, std::span<double> values)>;

/// The Jacobian by forward differences. `values` must be the function's values at `at`.
[[nodiscard]] std::vector<double> jacobian(const VectorFunction& function,
                                           std::span<const double> at,
                                           std::span<const double> values);

/// Replaces `right` by the solution. False if the matrix is singular.
[[nodiscard]] bool solve_linear(std::vector<double> matrix, std::span<double> right);

[[nodiscard]] std::vector<std::complex<double>> eigenvalues(const std::vector<double>& matrix,
                                                            std::size_t size);

enum class Root { found, singular, not_found };

/// Damped Newton iteration from `unknowns`, to rounding error.
[[nodiscard]] Root find_root(const VectorFunction& residuals, std::span<double> unknowns);

}  // namespace fieldcast::twin
