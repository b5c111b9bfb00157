#include "rom/parametric/greedy.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include "core/mode_tracker.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::rom {
namespace {

constexpr int most_subspace_vectors = 800;
constexpr std::size_t points_for_peaks = 6;

}  // namespace

Greedy::Greedy(Projector& projector)
    : projector_(projector),
      subspace_(projector.subspace()),
      peak_values_(projector.outline().outputs.size()) {}

void Greedy::add_modes(std::span<const double> inputs, double energy,
                       std::vector<Eigen::VectorXd>& found) {
  const auto& reference = subspace_.reference_modes();
  const auto usual = static_cast<int>(reference.eigenvalues.size());
  const int most = std::min(4 * usual + 16, subspace_.reference().elastic_modes());
  for (int count = usual;; count = std::min(2 * count, most)) {
    const auto modes = subspace_.modes(inputs, count, energy / 10);
    const auto matrices = subspace_.reduced(inputs);
    const auto followed = fem::track_modes(
        fem::compare(matrices, subspace_.rigid(), reference, modes), subspace_.tracked());
    if (followed.beyond && count < most) continue;
    const auto shares = subspace_.shares(matrices, modes);
    // Lower modes are kept at a smaller share, since mode tracking has to tell them apart.
    const int passed = followed.modes.empty() ? 0 : std::ranges::max(followed.modes);
    for (int mode = 0; mode < count; ++mode)
      if (shares[mode] > (mode < passed ? coupled_share / 3 : 0.05))
        found.emplace_back(modes.shapes.col(mode).tail(subspace_.size() - subspace_.rigid()) /
                           std::sqrt(modes.eigenvalues[mode]));
    return;
  }
}

fem::Vectors Greedy::deflect(std::span<const double> point, const fem::Vectors& loads,
                             double weight, std::vector<Eigen::VectorXd>& found) {
  fem::Vectors moved = subspace_.deflect(point, loads);
  if (subspace_.size() == 0) return moved;
  const Eigen::MatrixXd work =
      fem::inner_products(subspace_.vectors(), loads, subspace_.reference().partition);
  const Eigen::MatrixXd amounts = subspace_.reduced(point).stiffness.llt().solve(work);
  for (int load = 0; load < loads.cols(); ++load)
    if (const double energy = amounts.col(load).dot(work.col(load)); energy > 0)
      found.emplace_back(weight * amounts.col(load) / std::sqrt(energy));
  return moved;
}

void Greedy::add_sources(std::span<const double> point, const fem::Vectors& loads, double weight) {
  deflect(point, loads, weight, solutions_);
}

void Greedy::add_deflections(std::span<const double> point, std::vector<Eigen::VectorXd>& found) {
  const auto known = found.size();
  const fem::Vectors moved = deflect(point, projector_.loads(point), 1, found);
  if (found.size() == known || loaded_points_++ >= points_for_peaks) return;
  for (int load = 0; load < moved.cols(); ++load) {
    const auto reached =
        projector_.peak_values(point, projector_.outline().load_reach(load) * moved.col(load));
    for (std::size_t i = 0; i < reached.size(); ++i)
      peak_values_[i] = std::max(peak_values_[i], reached[i]);
  }
}

std::vector<Eigen::VectorXd> Greedy::solve(std::span<const double> point, double energy) {
  const auto analysis = projector_.outline().analysis;
  std::vector<Eigen::VectorXd> found;
  if (analysis != ParametricModel::Analysis::statics) add_modes(point, energy, found);
  if (analysis != ParametricModel::Analysis::modal) add_deflections(point, found);
  return found;
}

bool Greedy::enrich(const std::vector<double>& point, double energy) {
  ++points_;
  const int known = subspace_.size() - subspace_.rigid();
  double lacking = 0;
  for (auto& solution : solve(point, energy)) {
    lacking = std::max(lacking, solution.tail(solution.size() - known).squaredNorm());
    solutions_.push_back(std::move(solution));
  }
  if (lacking >= energy) greedy_points_.push_back(point);
  return lacking >= energy;
}

bool Greedy::grow(TrialPoints& trials, double energy, int patience, std::size_t most_points,
                  const Notify& notify) {
  for (int served = 0; served < patience; ++served) {
    if (points_ >= most_points || subspace_.size() > most_subspace_vectors) return false;
    if (!enrich(trials.next(), energy)) continue;
    served = -1;
    if (!subspace_.affine())
      notify(fmt::format("Point {} raised the basis to {} vectors.", points_, subspace_.size()));
  }
  return true;
}

void Greedy::cover(std::span<const double> point, double energy) {
  static_cast<void>(solve(point, energy));
}

Eigen::MatrixXd Greedy::ranked_basis(const Eigen::MatrixXd& stiffness) const {
  using Eigen::MatrixXd;
  const auto size = stiffness.rows();
  const auto followed = std::ssize(projector_.outline().reference_eigenvalues);
  const auto& reference = subspace_.reference_modes();
  MatrixXd basis = MatrixXd::Zero(size, size);
  for (int i = 0; i < followed; ++i) {
    const auto shape = reference.shapes.col(i).tail(reference.shapes.rows() - subspace_.rigid());
    basis.col(i).head(shape.size()) = shape / std::sqrt(reference.eigenvalues[i]);
  }
  MatrixXd solutions = MatrixXd::Zero(size, std::ssize(solutions_));
  for (int j = 0; j < solutions.cols(); ++j)
    solutions.col(j).head(solutions_[j].size()) = solutions_[j];
  if (followed == size) return basis;

  const Eigen::LLT<MatrixXd> metric(stiffness);
  const MatrixXd root = metric.matrixU();
  const MatrixXd others = MatrixXd(Eigen::HouseholderQR<MatrixXd>(root * basis).householderQ())
                              .rightCols(size - followed);
  const MatrixXd left = others.transpose() * root * solutions;
  const auto parts = fem::spectrum_of(left * left.transpose());
  MatrixXd ranked = others * MatrixXd(parts.vectors.rowwise().reverse());
  metric.matrixU().solveInPlace(ranked);
  basis.rightCols(size - followed) = ranked;
  return basis;
}

}  // namespace fieldcast::rom
