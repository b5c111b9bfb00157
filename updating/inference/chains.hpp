#pragma once

#include <functional>

#include "core/random.hpp"
#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

inline constexpr int chain_count = 4;

/// Metropolis-Hastings chains in the unit cube. They take a random walk and an independent draw in
/// turn, both shaped by the spread of the points so far, and stop adapting before they sample.
class Chains {
 public:
  using LogDensity = std::function<double(const Vector&)>;

  /// Starts the chains further apart than `covariance` says, and warms them up.
  Chains(LogDensity density, const Vector& centre, const Matrix& covariance,
         const RandomStream& random);

  /// A row for each of `count` points, from the chains in turn, with `steps` between a chain's.
  [[nodiscard]] Matrix sample(int count, int steps);
  /// Shapes the proposals like these points.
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
  double walks_accepted_ = 0;  ///< The share, in the last sample.
  Vector trial_;
  Vector work_;
};

struct Mixing {
  double r_hat = 1;  ///< Gelman and Rubin's, with each chain split in two.
  double effective_size = 0;
};

/// Of one parameter's samples, taken from `chain_count` chains in turn.
[[nodiscard]] Mixing mixing_of(const Vector& samples);

/// Of the rows.
[[nodiscard]] Matrix sample_covariance(const Matrix& points);

}  // namespace fieldcast::updating
