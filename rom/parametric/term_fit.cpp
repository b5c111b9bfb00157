#include "rom/parametric/term_fit.hpp"

#include "rom/parametric/projected_terms.hpp"
#include "rom/parametric/sparse_grid.hpp"

namespace fieldcast::rom {
namespace {

/// The polynomials' share of the tolerance, at the points checked.
constexpr double polynomial_share = 0.003;
constexpr std::size_t most_grid_points = 1500;

/// The approximate relative error of the outputs per unit error in each entry of a projection.
Eigen::VectorXd error_weights(const ParametricModel& model, std::span<const Projected> samples) {
  const auto size = static_cast<Eigen::Index>(model.layout.size);
  const auto inverse = [](double value) { return value > 0 ? 1 / value : 0; };
  Projected weights = samples[0];
  Eigen::VectorXd loads = Eigen::VectorXd::Zero(weights.loads.rows());
  fem::Damping damping;
  for (const auto& sample : samples) {
    loads = loads.cwiseMax(sample.loads.rowwise().norm());
    damping = {std::max(damping.mass, sample.damping.mass),
               std::max(damping.stiffness, sample.damping.stiffness)};
  }
  const auto modes =
      static_cast<Eigen::Index>(std::max(model.reference_eigenvalues.size(), model.kept));
  const double least_mass = modes > 0 ? weights.mass.diagonal().head(modes).minCoeff() : 0;
  const Eigen::VectorXd masses =
      weights.mass.diagonal().cwiseMax(least_mass).cwiseSqrt().unaryExpr(inverse);
  weights.own_mass = inverse(weights.own_mass);
  weights.damping = {inverse(damping.mass), inverse(damping.stiffness)};
  weights.stiffness.setOnes();
  weights.mass = masses * masses.transpose();
  weights.loads.colwise() = loads.unaryExpr(inverse);
  const Eigen::VectorXd rigid = weights.rigid_mass.diagonal().cwiseSqrt().unaryExpr(inverse);
  weights.rigid_mass = rigid * rigid.transpose();
  weights.rigid_coupling = rigid * masses.transpose();
  double deflection = 0;
  for (int load = 0; load < loads.size(); ++load)
    deflection += model.load_reach(load) * loads[load];
  for (const auto& reading : model.readings) {
    const auto rows = Eigen::seqN(reading.first_row, reading.rows);
    weights.offsets(rows).setConstant(0.1 * inverse(reading.least_size));
    weights.rows(rows, Eigen::all).setConstant(0.1 * deflection * inverse(reading.least_size));
  }
  return weights.packed(size);
}

Eigen::VectorXd joined_numbers(std::span<const ProjectedTerm> terms) {
  std::vector<double> numbers;
  for (const auto& term : terms)
    numbers.insert(numbers.end(), term.numbers.begin(), term.numbers.end());
  return Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers));
}

}  // namespace

std::size_t fit_terms(Projector& projector, const ProjectionChecks& checks,
                      const Eigen::MatrixXd& basis, ParametricModel& model) {
  const auto at = [&](std::span<const double> point) {
    auto inputs = nominal_values(model.inputs);
    for (std::size_t i = 0; i < point.size(); ++i) inputs[model.axes[i]] = point[i];
    return projected_terms(projector, model.layout, inputs, basis);
  };
  std::vector<Input> axes;
  for (const auto input : model.axes) axes.push_back(model.inputs[input]);

  // Each term's error is weighted by the largest value of its factor.
  auto weights = at(nominal_values(axes));
  const Eigen::VectorXd nominal = joined_numbers(weights);
  const auto costs = error_weights(model, checks.projections());
  for (auto& [factor, first, numbers] : weights) {
    const auto& formula = model.factors[model.factor_for(factor)];
    double greatest = 0;
    for (const auto& point : checks.points())
      greatest = std::max(greatest, std::abs(formula(point.data())));
    numbers = greatest * costs(Eigen::seqN(first, numbers.size()));
  }

  SparseGrid grid(
      axes, [&](auto point) { return point.empty() ? nominal : joined_numbers(at(point)); },
      joined_numbers(weights));
  const auto size = model.layout.size;
  const ProjectionChecks::Errors allowed = checks.errors(size) + polynomial_share * model.tolerance;
  double last_excess = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 8; ++round) {
    const double threshold = model.tolerance * std::pow(0.25, round);
    const bool converged = grid.refine(threshold, most_grid_points);
    model.terms.clear();
    std::size_t start = 0;
    for (const auto& [factor, first, numbers] : weights) {
      const auto width = static_cast<std::size_t>(numbers.size());
      auto amounts = grid.interpolant(threshold / 30, start, width);
      if (amounts.terms() > 0)
        model.terms.push_back({model.factor_for(factor), first, std::move(amounts)});
      start += width;
    }
    if (axes.empty() || !converged) break;
    const double excess = (checks.errors(model, size) - allowed).maxCoeff();
    if (excess <= 0) break;
    if (excess > std::max(0.7 * last_excess, 0.05 * model.tolerance)) grid.widen();
    last_excess = excess;
  }
  return grid.points();
}

}  // namespace fieldcast::rom
