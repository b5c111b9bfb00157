#include "fem/algebra/few_masses.hpp"

#include "fem/algebra/deflation.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {

std::optional<Modes> modes_of_few_masses(Solver& solver, const Mass& mass, const Vectors& rigid,
                                         int count) {
  const auto& partition = solver.matrix().partition();
  const Vectors diagonal = mass.diagonal();
  const double entries = partition.sum(static_cast<double>((diagonal.array() > 0).count()));
  if (entries > 200 + 8 * count) return std::nullopt;

  // A root L of the mass, with L Lᵀ = M, from its products with enough random vectors. Scaling
  // those keeps a small inertia from passing for rounding. A few more serve any low-rank part.
  const double usual = entries > 0 ? partition.sum(diagonal.sum()) / entries : 1;
  Vectors trials = (diagonal.array() > 0)
                       .select(diagonal, usual)
                       .col(0)
                       .cwiseSqrt()
                       .cwiseInverse()
                       .asDiagonal() *
                   partition.noise(static_cast<int>(entries) + 48);
  const Deflation deflate(rigid, mass, partition);
  Vectors momenta;
  mass.multiply(trials, momenta);
  const double whole = partition.sum(trials.cwiseProduct(momenta).sum());
  deflate(trials);
  mass.multiply(trials, momenta);
  const auto [sizes, axes] = spectrum_of(inner_products(trials, momenta, partition));
  const auto rank = (sizes.array() > 1e-12 * whole).count();
  if (rank == trials.cols()) return std::nullopt;
  if (rank == 0) return Modes{{}, Vectors(trials.rows(), 0)};
  Vectors root(trials.rows(), rank);
  combine(momenta,
          Vectors(axes.rightCols(rank) * sizes.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal()),
          root);

  Vectors deflections = solver.solve_each(root, 1e-3 * solver.options().tolerance);
  deflate(deflections);
  const auto [flexibilities, mixtures] = spectrum_of(inner_products(root, deflections, partition));
  const auto found = std::min<Eigen::Index>(
      count, (flexibilities.array() > 1e-12 * flexibilities.maxCoeff()).count());
  Modes modes{flexibilities.tail(found).reverse().cwiseInverse(), Vectors(root.rows(), found)};
  combine(deflections,
          Vectors(mixtures.rightCols(found).rowwise().reverse() * modes.eigenvalues.asDiagonal()),
          modes.shapes);
  return modes;
}

}  // namespace fieldcast::fem
