#include "decks/polynomial.hpp"

#include <fmt/ranges.h>

#include <Eigen/QR>
#include <algorithm>
#include <vector>

namespace fieldcast::decks {

std::optional<std::string> polynomial_through(std::span<const Triple> places,
                                              std::span<const double> given) {
  const auto values = Eigen::VectorXd::Map(given.data(), std::ssize(given));
  const double spread = values.maxCoeff() - values.minCoeff();
  if (spread == 0) return fmt::format("{}", values[0]);
  double reach = 0;
  for (const auto& place : places) reach = std::max(reach, norm(place - places[0]));
  if (reach == 0) return std::nullopt;
  // Each term is the product of two of 1, x, y and z.
  constexpr std::array<std::array<int, 2>, 10> terms{
      {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}, {1, 1}, {2, 2}, {3, 3}}};
  std::array<std::string, 4> names{"1"};
  for (int i = 0; i < 3; ++i)
    names[i + 1] = fmt::format("(({} - ({})) / {})", "xyz"[i], places[0][i], reach);
  for (const int count : {4, 10}) {
    Eigen::MatrixXd basis(values.size(), count);
    for (int row = 0; row < basis.rows(); ++row) {
      const Triple own = 1 / reach * (places[row] - places[0]);
      const std::array factors{1.0, own[0], own[1], own[2]};
      for (int k = 0; k < count; ++k) basis(row, k) = factors[terms[k][0]] * factors[terms[k][1]];
    }
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> fit(basis);
    const Eigen::VectorXd weights = fit.setThreshold(1e-4).solve(values);
    // A curve through too few places could be anything between them.
    if (count > 4 && values.size() <= fit.rank() + 2) break;
    if (!((basis * weights - values).cwiseAbs().maxCoeff() <= 1e-4 * spread)) continue;
    std::vector<std::string> parts(count);
    for (int k = 0; k < count; ++k)
      parts[k] = fmt::format("({}) * {} * {}", weights[k], names[terms[k][0]], names[terms[k][1]]);
    return fmt::format("{}", fmt::join(parts, " + "));
  }
  return std::nullopt;
}

}  // namespace fieldcast::decks
