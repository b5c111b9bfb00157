#pragma once

#include <Eigen/Core>
#include <functional>
#include <map>

#include "runtime/parametric/interpolant.hpp"

namespace fieldcast::rom {

/// Interpolates many numbers at once on Leja points, one for each term. It refines only along the
/// inputs that they bend with (Gerstner and Griebel's method), so a linear input costs two points.
class SparseGrid {
 public:
  using Function = std::function<Eigen::VectorXd(std::span<const double> point)>;

  /// A number's error counts as multiplied by its entry of `weights`.
  SparseGrid(std::vector<Input> axes, Function function, Eigen::VectorXd weights);

  /// Adds terms until the next ones all weigh under `threshold`. False if `most_points` ran out.
  bool refine(double threshold, std::size_t most_points);
  /// From now on, a term that weighs much is refined along every input, even one that had no such
  /// effect at the first point. That finds what two inputs do only together, at a cost in points.
  void widen();

  /// Without the terms that weigh under `threshold`.
  [[nodiscard]] Interpolant interpolant(double threshold) const;
  /// Of only the `width` numbers from the `first`.
  [[nodiscard]] Interpolant interpolant(double threshold, std::size_t first,
                                        std::size_t width) const;
  [[nodiscard]] std::size_t points() const { return terms_.size(); }

 private:
  using Degrees = std::vector<int>;
  struct Term {
    std::size_t row;
    double weight;
    double height;  ///< Of its polynomial at its own point.
    bool refined = false;
  };
  /// After any terms that it stands on.
  void add(const Degrees& degrees);
  [[nodiscard]] double weigh(const Eigen::VectorXd& values) const;

  bool wide_ = false;
  Function function_;
  Eigen::VectorXd weights_;
  Interpolant whole_;
  std::map<Degrees, Term> terms_;
};

}  // namespace fieldcast::rom
