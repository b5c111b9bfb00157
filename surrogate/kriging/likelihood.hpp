#pragma once

#include <vector>

#include "surrogate/dense.hpp"
#include "surrogate/kriging/candidate.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// A Gaussian process on a set of samples, with its trend and variance integrated out (restricted
/// likelihood). It keeps its matrices from one candidate to the next.
class Likelihood {
 public:
  /// `samples` must outlive it.
  explicit Likelihood(const Samples& samples);

  /// Conditions the candidate on the samples. Returns the negative log likelihood, which is
  /// infinite if the covariance cannot be factorised. The calls below refer to this candidate.
  [[nodiscard]] double evaluate(const Candidate& candidate);
  /// Like evaluate, but raises the nugget until the factorisation succeeds.
  double evaluate_firmly(Candidate& candidate);

  struct Derivatives {
    dense::Vector gradient;
    /// The average of the observed and expected information. It costs little beyond the gradient,
    /// is never indefinite, and is close enough to the Hessian for Newton steps.
    dense::Matrix information;
  };
  [[nodiscard]] Derivatives differentiate();

  /// Predicts each sample from all the others.
  [[nodiscard]] std::vector<Moments> leave_one_out();
  [[nodiscard]] GaussianProcess process(bool with_spread);

 private:
  /// The change in one kernel coordinate of every sample, for a unit change in a parameter.
  struct Motion {
    std::size_t parameter;
    std::size_t axis;
    dense::Vector shift;
  };
  /// For each parameter, with K' the derivative of the correlations and P their projected inverse:
  struct Sensitivities {
    dense::Vector traces;   ///< tr(P K').
    dense::Matrix effects;  ///< K' times the weights, with padded rows.
  };

  void place_samples();
  void invert();
  [[nodiscard]] std::vector<Motion> motions() const;
  [[nodiscard]] Sensitivities kernel_sensitivities();
  [[nodiscard]] dense::View factor() { return factor_.topRows(size_); }
  [[nodiscard]] double known_noise(Eigen::Index row) const;
  [[nodiscard]] double mean_log_slope(const Warp& warp) const;
  [[nodiscard]] double freedom() const { return static_cast<double>(size_ - terms_.rows()); }

  const Samples& samples_;
  Eigen::Index size_;
  std::vector<Parameter> parameters_;
  GaussianProcess process_;
  dense::Matrix warped_;    ///< A column for each sample, as in the next three.
  dense::Matrix by_pole_;   ///< Derivatives of `warped_`.
  dense::Matrix by_power_;  ///< Derivatives of `warped_`.
  dense::Matrix terms_;
  dense::Matrix coordinates_;
  dense::Vector latent_;
  dense::Matrix factor_;  ///< U, where U'U is the correlation matrix; after invert(), its inverse.
  bool inverted_ = false;
  dense::Regression regression_;
  dense::Matrix trend_weights_;  ///< After invert(): the inverse of U times the regression's basis.
  dense::Matrix precision_;
};

}  // namespace fieldcast
