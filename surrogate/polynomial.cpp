#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/fit.hpp"
#include "surrogate/polynomial.hpp"

namespace fieldcast {
namespace {

constexpr int highest_degree = 6;
constexpr double most_terms = 1000;

double term_count(std::size_t inputs, int degree) {
  double count = 1;
  for (int k = 1; k <= degree; ++k) count = count * (static_cast<double>(inputs) + k) / k;
  return count;
}

ResponseFit fit_degree(const Samples& samples, int degree) {
  const auto size = static_cast<Eigen::Index>(samples.size());
  GaussianProcess process{.input = {std::vector<Warp>(samples.inputs)},
                          .trend = PolynomialTrend::of_degree(samples.inputs, degree),
                          .nugget = 1};
  const auto count = static_cast<Eigen::Index>(process.trend.size());
  dense::Matrix terms(count, size);
  for (Eigen::Index i = 0; i < size; ++i) process.trend.evaluate(samples.point(i), &terms(0, i));
  const dense::Regression regression(terms.transpose(),
                                     Eigen::Map<const dense::Vector>(samples.values.data(), size));
  process.coefficients.assign(regression.coefficients.begin(), regression.coefficients.end());
  process.variance = regression.squared_residual / static_cast<double>(size - count) + 1e-30;
  std::vector<double> packed;
  for (Eigen::Index k = 0; k < count; ++k)
    for (Eigen::Index j = 0; j <= k; ++j) packed.push_back(regression.inverse_factor(j, k));
  process.whitener = Whitener(packed, 0, count);

  ResponseFit fit{.response = {.members = {process}, .shares = {1}},
                  .description = fmt::format("polynomial of degree {}", degree)};
  for (Eigen::Index i = 0; i < size; ++i) {
    const double unexplained = std::max(1 - regression.basis.row(i).squaredNorm(), 1e-12);
    fit.held_out_rows.push_back(i);
    fit.held_out.push_back(
        {samples.values[i] - regression.residual[i] / unexplained, process.variance / unexplained});
  }
  return fit;
}

}  // namespace

ResponseFit fit_polynomial(const Samples& samples, const FitOptions& options) {
  const double room = std::min(static_cast<double>(samples.size()) - 2, most_terms);
  const int lowest = std::max(options.degree, 1);
  if (const double terms = term_count(samples.inputs, lowest); terms > room)
    throw InputError({.key = "degree"},
                     "{} needs {:.0f} terms, but {} distinct runs allow {:.0f}. Lower the degree, "
                     "or use kriging.",
                     lowest, terms, samples.size(), room);

  const auto error = [&](const ResponseFit& fit) {
    double sum = 0;
    for (std::size_t i = 0; i < samples.size(); ++i)
      sum += std::pow(fit.held_out[i].mean - samples.values[i], 2) + 1e-24;
    return sum;
  };
  auto best = fit_degree(samples, lowest);
  for (int degree = 2; options.degree == 0 && degree <= highest_degree; ++degree) {
    if (term_count(samples.inputs, degree) > room) break;
    if (auto fit = fit_degree(samples, degree); error(fit) < 0.95 * error(best))
      best = std::move(fit);
  }
  return best;
}

}  // namespace fieldcast
