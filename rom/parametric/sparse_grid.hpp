#pragma once

#include <Eigen/Core>
#include <functional>
#include <map>

#include "runtime/parametric/interpolant.hpp"

namespace fieldcast::rom {

/// Dimension-adaptive sparse-grid interpolation (Gerstner and Griebel) of a vector function, on
/// Leja points. An input in which the function is linear costs two points.
class SparseGrid {
 public:
  using Function = std::function<Eigen::VectorXd(std::span<const double> point)>;

  /// `weights` scale the error of each component.
  SparseGrid(std::vector<Input> axes, Function function, Eigen::VectorXd weights);

  /// Refines until all weighted surpluses are below `threshold`. Returns false at `most_points`.
  bool refine(double threshold, std::size_t most_points);
  /// Drops the admissibility condition, so that large terms are refined along every input. That
  /// finds interactions of inputs that have no effect alone, at the cost of more points.
  void widen();

  /// Interpolates `width` components from `first`, without the terms below `threshold`.
  [[nodiscard]] Interpolant interpolant(double threshold, std::size_t first,
                                        std::size_t width) const;
  [[nodiscard]] std::size_t points() const { return terms_.size(); }

 private:
  using Degrees = std::vector<int>;
  struct Term {
    std::size_t row;
    double weight;
    double height;  ///< The value of the term's polynomial at its own point.
    bool refined = false;
  };
  /// Adds a term, after any of lower degree that are missing.
  void add(const Degrees& degrees);
  [[nodiscard]] double weigh(const Eigen::VectorXd& values) const;

  bool wide_ = false;
  Function function_;
  Eigen::VectorXd weights_;
  Interpolant whole_;
  std::map<Degrees, Term> terms_;
};

}  // namespace fieldcast::rom
