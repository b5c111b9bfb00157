#pragma once

#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// Points that took no part in choosing a basis, with the full model's answers there.
class ProjectionChecks {
 public:
  /// Each projection is on the whole of a subspace that is exact at its point.
  ProjectionChecks(ParametricModel model, std::vector<std::vector<double>> points,
                   std::vector<Projected> projections);

  /// The greatest relative error of each output and, for a dynamic model, then of its frequencies.
  using Errors = Eigen::ArrayXd;
  /// Of the first `size` vectors.
  [[nodiscard]] Errors errors(std::size_t size) const;
  /// Of the first `size` of a model's vectors, with the model's own polynomials.
  [[nodiscard]] Errors errors(const ParametricModel& model, std::size_t size) const;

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
