#pragma once

#include "rom/parametric/projector.hpp"
#include "rom/parametric/trial_points.hpp"

namespace fieldcast::rom {

/// Greedy enrichment of a reduced basis, which keeps the snapshots for a later POD. Collective.
class Greedy {
 public:
  explicit Greedy(Projector& projector);

  /// Solves at a point. Returns whether the basis missed over `energy` of a solution's energy.
  bool enrich(const std::vector<double>& point, double energy);
  /// Enriches at new points until `patience` in a row add nothing. Returns false at a size limit.
  bool grow(TrialPoints& trials, double energy, int patience, std::size_t most_points,
            const Notify& notify);
  /// Adds the deflections under `loads` as snapshots, with that `weight` in the POD.
  void add_sources(std::span<const double> point, const fem::Vectors& loads, double weight);

  /// Makes the subspace exact at a point, without keeping snapshots.
  void cover(std::span<const double> point, double energy);

  /// The coordinates of an ordered basis: the tracked modes, and then the POD of the snapshots in
  /// the inner product of `stiffness`.
  [[nodiscard]] Eigen::MatrixXd ranked_basis(const Eigen::MatrixXd& stiffness) const;

  [[nodiscard]] std::size_t points() const { return points_; }
  /// The points at which the basis had to be enriched.
  [[nodiscard]] const std::vector<std::vector<double>>& greedy_points() const {
    return greedy_points_;
  }
  /// The largest value of each output's quantity over the body, at the first few loaded points.
  [[nodiscard]] const std::vector<double>& peak_values() const { return peak_values_; }

 private:
  /// Returns the solutions' coordinates without rigid motions, scaled to unit energy.
  [[nodiscard]] std::vector<Eigen::VectorXd> solve(std::span<const double> point, double energy);
  void add_modes(std::span<const double> inputs, double energy,
                 std::vector<Eigen::VectorXd>& found);
  void add_deflections(std::span<const double> point, std::vector<Eigen::VectorXd>& found);
  /// Returns this rank's share of the displacements.
  fem::Vectors deflect(std::span<const double> point, const fem::Vectors& loads, double weight,
                       std::vector<Eigen::VectorXd>& found);

  Projector& projector_;
  fem::ReducedBasis& subspace_;

  std::size_t points_ = 0;
  std::size_t loaded_points_ = 0;
  std::vector<std::vector<double>> greedy_points_;
  std::vector<Eigen::VectorXd> solutions_;
  std::vector<double> peak_values_;
};

}  // namespace fieldcast::rom
