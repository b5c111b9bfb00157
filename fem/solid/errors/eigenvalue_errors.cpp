#include "fem/algebra/eigensolver.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/errors/cell_masks.hpp"
#include "fem/solid/errors/estimator.hpp"
#include "fem/solid/errors/unresolved.hpp"

namespace fieldcast::fem {
namespace {

/// A higher mode with a larger error may in truth lie below another, and so take its rank.
void allow_for_swaps(const Eigen::VectorXd& values, std::span<OutputError> errors) {
  const OutputError* lowest = nullptr;
  double least = std::numeric_limits<double>::infinity();
  for (auto j = static_cast<int>(errors.size()) - 1; j >= 0; --j) {
    auto& error = errors[j];
    if (values[j] - error.band.half_width <= least) {
      least = values[j] - error.band.half_width;
      lowest = &error;
      continue;
    }
    error.band.half_width = values[j] - least;
    error.indicators.shares = lowest->indicators.shares * error.band.half_width /
                              std::max(lowest->band.half_width, error.band.half_width);
  }
}

/// The share by which lumping may have changed each mode's mass. The cells' errors partly cancel.
Eigen::VectorXd lumping_shares(const Solid& solid, const Vectors& shapes) {
  Eigen::Matrix2Xd sums = Eigen::Matrix2Xd::Zero(2, shapes.cols());
  Elements elements(solid);
  for (int c = solid.cell_share.first(); c < solid.cell_share.last() && solid.structure.lumped_mass;
       ++c)
    if (const auto& element = elements.at(c); element.is_lumped()) {
      const Eigen::RowVectorXd own = element.lumping_error(shapes);
      sums.row(0) += own;
      sums.row(1) += own.cwiseAbs();
    }
  sums = solid.cell_share.sum(sums);
  return sums.row(0).cwiseAbs() + 0.05 * sums.row(1);
}

}  // namespace

std::vector<OutputError> ErrorEstimator::of_frequencies(const Eigen::VectorXd& eigenvalues,
                                                        const Vectors& shapes) const {
  std::vector<Excitation> causes(shapes.cols());
  for (int j = 0; j < shapes.cols(); ++j) causes[j].eigenvalue = eigenvalues[j];
  const auto cells = energies(shapes, causes);
  const Eigen::VectorXd masses = missed_masses(solid_);
  std::vector<OutputError> errors(eigenvalues.size());
  for (int j = 0; j < eigenvalues.size(); ++j) {
    const double frequency = hertz_of(eigenvalues[j]);
    const Eigen::VectorXd relative =
        cells.whole_error(j) / eigenvalues[j] +
        masses.cwiseProduct(greatest_moves(solid_.mesh, shapes, j, masses).cwiseAbs2());
    // Converts the eigenvalue's relative error to the frequency's: 1/2 if small, and more if large.
    const double slope = 1 / (1 + std::sqrt(std::max(0.0, 1 - sum_safety * relative.sum())));
    errors[j] = summed(slope * frequency * relative, frequency);
  }
  allow_for_swaps(eigenvalues.unaryExpr(&hertz_of), errors);
  // Lumping lowers the frequencies, so it hides no lower mode.
  const Eigen::VectorXd lumping = lumping_shares(solid_, shapes);
  for (int j = 0; j < eigenvalues.size(); ++j)
    errors[j].band.half_width += sum_safety / 2 * lumping[j] * hertz_of(eigenvalues[j]);
  return errors;
}

CellEnergies ErrorEstimator::of_state(const Vectors& displacements) const {
  return energies(displacements, std::array{Excitation{.load_time = 0}});
}

/// The error of a state's stresses counts through the paths that the loads take, and also where the
/// mode is not resolved, since elsewhere it averages out.
std::vector<OutputError> ErrorEstimator::of_load_factors(const Eigen::VectorXd& factors,
                                                         const Vectors& shapes,
                                                         const CellEnergies& scaled,
                                                         const CellEnergies* preload) const {
  const auto cells = energies(shapes, std::vector<Excitation>(shapes.cols()));
  const Eigen::ArrayXd spread = 1 - cells_touching(solid_.mesh, [&](int node) {
                                      return places_[node] == Singularity::concentrated;
                                    }).array();
  const auto size_of = [](const CellEnergies& state) {
    return std::sqrt(state.field.sum() + state.whole_error(0).sum());
  };
  std::vector<OutputError> errors;
  for (int j = 0; j < factors.size(); ++j) {
    const Eigen::ArrayXd own = cells.whole_error(j);
    const double energy = std::max(cells.field.col(j).sum(), factors[j]);
    const auto through = [&](const CellEnergies& state) -> Eigen::ArrayXd {
      const Eigen::ArrayXd error = state.whole_error(0).array() * spread;
      const double whole =
          std::max(state.field.sum() + error.sum(), std::numeric_limits<double>::min());
      const Eigen::ArrayXd usual =
          state.field.col(0) + whole / state.volumes.sum() / 10 * state.volumes;
      return error / whole / 2 +
             (own * cells.field.col(j).array() * (error / usual).min(1)).sqrt() / energy;
    };
    // Linear cells, and the flattened arcs of a shell, also miss as much of the rotations.
    const bool twice = solid_.mesh.order == 1 || solid_.mesh.first_line() > solid_.mesh.solid_count;
    Eigen::ArrayXd shares = (twice ? 2 : 1) * own + factors[j] * through(scaled);
    if (preload != nullptr)
      shares += std::max(energy - factors[j],
                         std::min(factors[j], size_of(*preload) / size_of(scaled)) / 4) *
                through(*preload);
    errors.push_back(summed(shares, factors[j]));
  }
  // A mode that needs a strain of this size is the material's own instability, at a stress
  // concentration. It falls without end as the cells shrink, and hides no mode of the structure.
  constexpr double most_strain = 0.1;
  const Eigen::ArrayXd stiffnesses = scaled.volumes.cwiseProduct(scaled.moduli);
  const Eigen::VectorXd strains =
      (stiffnesses > 0).select((scaled.field.col(0).array() / stiffnesses).sqrt(), 0);
  int structural = 0;
  while (structural < factors.size() &&
         factors[structural] * cells.field.col(structural).dot(strains) <
             most_strain * cells.field.col(structural).sum())
    ++structural;
  allow_for_swaps(factors, std::span(errors).first(structural));
  return errors;
}

}  // namespace fieldcast::fem
