#pragma once

#include <vector>

namespace fieldcast {

/// Monomials of inputs that run from 0 to 1, centred for good conditioning. Term 0 is the
/// constant, and each further term is an earlier one times an input.
struct PolynomialTrend {
  struct Product {
    std::size_t term;
    std::size_t input;
  };
  std::vector<Product> products;

  /// Every monomial up to that total degree.
  [[nodiscard]] static PolynomialTrend of_degree(std::size_t inputs, int degree);

  [[nodiscard]] std::size_t size() const { return products.size() + 1; }
  void evaluate(const double* inputs, double* terms) const;
  /// Adds the gradient of the terms' weighted sum to `slopes`, and uses up `weights` in doing so.
  void add_gradient(const double* inputs, const double* terms, double* weights,
                    double* slopes) const;
};

}  // namespace fieldcast
