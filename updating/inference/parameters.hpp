#pragma once

#include <set>
#include <span>
#include <vector>

#include "surrogate/dense.hpp"
#include "updating/options.hpp"

namespace fieldcast::updating {

using dense::Matrix;
using dense::Vector;

/// The inputs to be estimated, and their priors. A *point* holds each as a fraction of its range,
/// on its own scale, and so lies in the unit cube.
class Parameters {
 public:
  /// The inputs in `measured` are known, and so are not parameters. Throws InputError if none is.
  Parameters(std::span<const Input> inputs, const Options& options,
             const std::set<std::size_t>& measured = {});

  [[nodiscard]] Eigen::Index size() const { return std::ssize(places_); }
  [[nodiscard]] const Input& operator[](Eigen::Index i) const { return inputs_[places_[i]]; }

  /// The point of the nominal values.
  [[nodiscard]] const Vector& start() const { return start_; }
  /// The values of all the study's inputs at a point. Inputs that are not estimated stay nominal.
  [[nodiscard]] std::vector<double> inputs_at(const Vector& point) const;
  /// The change in a parameter for a unit change in its fraction.
  [[nodiscard]] double slope(Eigen::Index i, double fraction) const;

  /// A parameter's prior as a term of a sum of squares.
  struct Pull {
    double residual = 0;
    double slope = 0;
  };
  /// A uniform prior regularises weakly towards the nominal value, too little to bias the estimate.
  [[nodiscard]] Pull pull(Eigen::Index i, double fraction) const;
  /// The inverse variance of each fraction's prior, about a point.
  [[nodiscard]] Vector precisions(const Vector& point) const;
  /// The logarithm of the prior density, up to a constant.
  [[nodiscard]] double log_prior(const Vector& point) const;

 private:
  std::vector<Input> inputs_;
  std::vector<std::size_t> places_;
  /// For a stated prior, its quantiles at even steps of the standard normal variable.
  std::vector<std::vector<double>> quantiles_;
  Vector start_;
};

}  // namespace fieldcast::updating
