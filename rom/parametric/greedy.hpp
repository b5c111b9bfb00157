#pragma once

#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// A point within the ranges. Every other one is a corner, where a basis is most likely to fail.
[[nodiscard]] std::vector<double> trial_point(std::span<const Input> axes, std::size_t index);

/// Grows a subspace at the points where it falls short, and keeps the solutions. Collective.
class Greedy {
 public:
  Greedy(Projector& projector, fem::Subspace& subspace);

  /// Tries fresh points until `patience` in a row lack under `energy` of any solution's energy.
  /// False if `most_points` ran out.
  bool grow(double energy, int patience, std::size_t most_points, const Notify& notify);

  /// Makes the subspace exact at a fresh point, whose solutions are not kept, and returns it.
  [[nodiscard]] std::vector<double> check_point(double energy);

  /// Coordinates of a basis of the subspace: the followed modes, and then the directions that hold
  /// the most of the solutions' energy in `stiffness`, in order.
  [[nodiscard]] Eigen::MatrixXd ranked_basis(const Eigen::MatrixXd& stiffness) const;

  [[nodiscard]] std::size_t points() const { return points_; }
  /// For each output, the greatest value of its quantity anywhere, at the first few points.
  [[nodiscard]] const std::vector<double>& reaches() const { return reaches_; }

 private:
  /// Elastic coordinates, of unit energy.
  [[nodiscard]] std::vector<Eigen::VectorXd> solve(std::span<const double> point, double energy);
  void add_modes(std::span<const double> inputs, double energy,
                 std::vector<Eigen::VectorXd>& found);
  void add_deflections(std::span<const double> point, std::vector<Eigen::VectorXd>& found);

  Projector& projector_;
  fem::Subspace& subspace_;

  std::size_t points_ = 0;
  std::vector<Eigen::VectorXd> solutions_;
  std::vector<double> reaches_;
};

}  // namespace fieldcast::rom
