#include "runtime/surrogate/trend.hpp"

namespace fieldcast {

PolynomialTrend PolynomialTrend::of_degree(std::size_t inputs, int degree) {
  PolynomialTrend trend;
  for (std::size_t first = 0; degree > 0; --degree) {
    const auto end = trend.size();
    for (auto term = first; term < end; ++term)
      for (auto input = term == 0 ? 0 : trend.products[term - 1].input; input < inputs; ++input)
        trend.products.push_back({term, input});
    first = end;
  }
  return trend;
}

void PolynomialTrend::evaluate(const double* inputs, double* terms) const {
  terms[0] = 1;
  for (std::size_t i = 0; i < products.size(); ++i)
    terms[i + 1] = terms[products[i].term] * (2 * inputs[products[i].input] - 1);
}

void PolynomialTrend::add_gradient(const double* inputs, const double* terms, double* weights,
                                   double* slopes) const {
  for (auto i = products.size(); i > 0; --i) {
    const auto [term, input] = products[i - 1];
    slopes[input] += 2 * weights[i] * terms[term];
    weights[term] += weights[i] * (2 * inputs[input] - 1);
  }
}

}  // namespace fieldcast
