#pragma once

#include "rom/parametric/projector.hpp"
#include "rom/parametric/trial_points.hpp"

namespace fieldcast::rom {

/// Grows a subspace at the points where it falls short, and keeps the solutions. Collective.
class Greedy {
 public:
  explicit Greedy(Projector& projector);

  /// Solves at a point. Returns whether the subspace lacked `energy` of some solution's energy.
  bool learn(const std::vector<double>& point, double energy);
  /// Learns fresh points until `patience` in a row teach nothing. False if `most_points` ran out.
  bool grow(TrialPoints& trials, double energy, int patience, std::size_t most_points,
            const Notify& notify);
  /// Adds the deflections under `loads`, which count in the ranking with that `weight`.
  void add_sources(std::span<const double> point, const fem::Vectors& loads, double weight);

  /// Makes the subspace exact at a point, but keeps none of its solutions.
  void cover(std::span<const double> point, double energy);

  /// Coordinates of a basis of the subspace: the followed modes, and then the directions that hold
  /// the most of the solutions' energy in `stiffness`, in order.
  [[nodiscard]] Eigen::MatrixXd ranked_basis(const Eigen::MatrixXd& stiffness) const;

  [[nodiscard]] std::size_t points() const { return points_; }
  /// Those that taught it something.
  [[nodiscard]] const std::vector<std::vector<double>>& hard_points() const { return hard_points_; }
  /// For each output, the greatest value of its quantity anywhere, at the first few loaded points.
  [[nodiscard]] const std::vector<double>& reaches() const { return reaches_; }

 private:
  /// Elastic coordinates, of unit energy.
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
  std::vector<std::vector<double>> hard_points_;
  std::vector<Eigen::VectorXd> solutions_;
  std::vector<double> reaches_;
};

}  // namespace fieldcast::rom
