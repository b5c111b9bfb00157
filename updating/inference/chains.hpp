#pragma once

#include <functional>

#include "core/random.hpp"
#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

inline constexpr int chain_count = 4;

/// Adaptive Metropolis-Hastings chains in the unit cube. They alternate random-walk and
/// independence proposals, both fitted to the points so far, and stop adapting before they sample.
class Chains {
 public:
  using LogDensity = std::function<double(const Vector&)>;

  /// Starts the chains overdispersed relative to `covariance`, and runs the burn-in.
  Chains(LogDensity density, const Vector& centre, const Matrix& covariance,
         const RandomStream& random);

  /// Returns `count` samples as rows, interleaving the chains, each thinned by `steps`.
  [[nodiscard]] Matrix sample(int count, int steps);
  /// Fits the proposals to the mean and covariance of these points.
  void adapt(const Matrix& points);

 private:
  struct State {
    Vector point;
    double density = 0;
  };
  void shape(const Vector& centre, Matrix covariance);
  void draw(const Vector& from, double scale);
  [[nodiscard]] double log_proposal(const Vector& point);
  bool try_move(State& state, double log_odds);

  LogDensity density_;
  RandomStream random_;
  std::vector<State> states_;
  Vector centre_;
  Matrix factor_;  ///< U, where U'U is the covariance.
  Matrix inverse_factor_;
  double stride_ = 1;
  double walks_accepted_ = 0;  ///< The random walk's acceptance rate in the last sample().
  Vector trial_;
  Vector work_;
};

struct Mixing {
  double r_hat = 1;  ///< The split-chain Gelman-Rubin statistic.
  double effective_size = 0;
};

/// Convergence diagnostics for one parameter's samples, interleaved from `chain_count` chains.
[[nodiscard]] Mixing mixing_of(const Vector& samples);

/// The covariance of points that are stored as rows.
[[nodiscard]] Matrix sample_covariance(const Matrix& points);

}  // namespace fieldcast::updating
