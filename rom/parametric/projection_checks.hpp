#pragma once

#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// The validation points of a basis, with the full model's outputs at each.
class ProjectionChecks {
 public:
  /// Each projection is on the entire subspace, which must be exact at its point.
  ProjectionChecks(ParametricModel model, std::vector<std::vector<double>> points,
                   std::vector<Projected> projections);

  /// The greatest relative error of each output and, for a dynamic model, then of its frequencies.
  using Errors = Eigen::ArrayXd;
  /// The errors when only the first `size` vectors are used.
  [[nodiscard]] Errors errors(std::size_t size) const;
  /// The same, but with the model's affine terms in place of the exact projections.
  [[nodiscard]] Errors errors(const ParametricModel& model, std::size_t size) const;
  /// Whether the residual bounds are on average within `slack` times the error estimates, and
  /// exceed half the tolerance at no more than the fraction `share` of the points.
  [[nodiscard]] bool sharp(const ParametricModel& model, double slack, double share) const;

  /// Changes the basis to the vectors whose coordinates are the columns of `mixture`.
  void change_basis(const Eigen::MatrixXd& mixture);

  /// The fewest vectors, from `least`, whose errors are within those `allowed`; else all.
  [[nodiscard]] std::size_t size_for(const Errors& allowed, std::size_t least) const;

  [[nodiscard]] const std::vector<std::vector<double>>& points() const { return points_; }
  [[nodiscard]] const std::vector<Projected>& projections() const { return projections_; }
  /// A row for each output, with a column for each load. NaN where a mode is lost.
  [[nodiscard]] const Eigen::ArrayXXd& truth(std::size_t point) const { return truths_[point]; }

 private:
  [[nodiscard]] Errors errors_at(std::size_t point, std::size_t size) const;
  [[nodiscard]] Errors errors_at(std::size_t point, const Eigen::ArrayXXd& answers) const;

  ParametricModel model_;
  std::vector<std::vector<double>> points_;
  std::vector<Projected> projections_;
  std::vector<Eigen::ArrayXXd> truths_;
};

}  // namespace fieldcast::rom
