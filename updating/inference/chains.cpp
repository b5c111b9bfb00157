#include "updating/inference/chains.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::updating {
namespace {

/// Independence proposals use Student's t, whose tails are heavier than the posterior's.
constexpr int student_freedom = 6;

bool in_unit_cube(const Vector& point) { return point.minCoeff() >= 0 && point.maxCoeff() <= 1; }

}  // namespace

Matrix sample_covariance(const Matrix& points) {
  const Matrix centred = points.rowwise() - points.colwise().mean();
  return dense::transposed_product(centred, centred) / static_cast<double>(points.rows() - 1);
}

Chains::Chains(LogDensity density, const Vector& centre, const Matrix& covariance,
               const RandomStream& random)
    : density_(std::move(density)),
      random_(random),
      stride_(2.4 / std::sqrt(static_cast<double>(centre.size()))),
      trial_(centre.size()),
      work_(centre.size()) {
  shape(centre, covariance);
  states_.reserve(chain_count);
  for (int chain = 0; chain < chain_count; ++chain) {
    double scale = 2;
    do {
      draw(centre, scale *= 0.95);
      if (scale < 0.5) trial_ = trial_.cwiseMax(0).cwiseMin(1);
    } while (!in_unit_cube(trial_));
    states_.push_back({trial_, density_(trial_)});
  }
  const auto size = static_cast<int>(centre.size());
  static_cast<void>(sample(100, 2 * size + 2));
  for (int window = 0; window < 3; ++window) adapt(sample(200 + 30 * size, 2 * size + 2));
}

void Chains::shape(const Vector& centre, Matrix covariance) {
  covariance.diagonal() *= 1 + 1e-10;
  if (!dense::cholesky(covariance)) return;
  centre_ = centre;
  factor_ = covariance.triangularView<Eigen::Upper>();
  inverse_factor_ = factor_;
  dense::invert_upper(inverse_factor_);
}

void Chains::adapt(const Matrix& points) {
  constexpr double best_acceptance = 0.3;
  // Keeping part of the old covariance stops the proposal from becoming singular.
  shape(points.colwise().mean().transpose(),
        0.95 * sample_covariance(points) + 0.05 * dense::transposed_product(factor_, factor_));
  stride_ *= std::sqrt(std::clamp(walks_accepted_ / best_acceptance, 0.1, 2.0));
}

void Chains::draw(const Vector& from, double scale) {
  for (Eigen::Index i = 0; i < work_.size(); ++i) {
    work_[i] = scale * random_.normal();
    trial_[i] = from[i] + factor_.col(i).head(i + 1).dot(work_.head(i + 1));
  }
}

double Chains::log_proposal(const Vector& point) {
  work_ = point - centre_;
  double square = 0;
  for (Eigen::Index i = 0; i < work_.size(); ++i)
    square += std::pow(inverse_factor_.col(i).head(i + 1).dot(work_.head(i + 1)), 2);
  return -0.5 * static_cast<double>(student_freedom + work_.size()) *
         std::log1p(square / student_freedom);
}

bool Chains::try_move(State& state, double log_odds) {
  if (!in_unit_cube(trial_)) return false;
  const double density = density_(trial_);
  if (!(std::log(random_.uniform()) < density - state.density + log_odds)) return false;
  state.point = trial_;
  state.density = density;
  return true;
}

Matrix Chains::sample(int count, int steps) {
  Matrix points(count, centre_.size());
  double walks = 0;
  double accepted = 0;
  for (int row = 0; row < count; ++row) {
    auto& state = states_[row % chain_count];
    for (int step = 0; step < steps; step += 2) {
      draw(state.point, stride_);
      accepted += try_move(state, 0) ? 1 : 0;
      ++walks;

      double product = 1;  // Its logarithm, times -2, is chi-squared.
      for (int k = 0; k < student_freedom; k += 2) product *= random_.uniform();
      draw(centre_, std::sqrt(student_freedom / (-2 * std::log(product))));
      try_move(state, log_proposal(state.point) - log_proposal(trial_));
    }
    points.row(row) = state.point;
  }
  walks_accepted_ = accepted / walks;
  return points;
}

Mixing mixing_of(const Vector& samples) {
  const Eigen::Index length = samples.size() / chain_count / 2;
  Matrix halves(length, 2 * chain_count);
  for (Eigen::Index k = 0; k < 2 * length * chain_count; ++k)
    halves(k / chain_count % length, k % chain_count + chain_count * (k / chain_count / length)) =
        samples[k];
  const Matrix means = halves.colwise().mean().transpose();
  halves.rowwise() -= means.col(0).transpose();
  const auto total = static_cast<double>(halves.size());
  const auto autocovariance = [&](Eigen::Index lag) {
    return halves.topRows(length - lag).cwiseProduct(halves.bottomRows(length - lag)).sum() / total;
  };
  const double within = halves.squaredNorm() / (total - 2 * chain_count);
  const double pooled = autocovariance(0) + sample_covariance(means)(0, 0);
  if (!(within > 0)) return {INFINITY, 0};

  // Geyer's initial positive sequence: sum pairs of autocorrelations while they are positive.
  constexpr Eigen::Index longest_lag = 2000;
  double time = -1;
  for (Eigen::Index lag = 0; lag + 1 < std::min(length, longest_lag); lag += 2) {
    const double pair = 2 - (2 * within - autocovariance(lag) - autocovariance(lag + 1)) / pooled;
    if (pair <= 0) break;
    time += 2 * pair;
  }
  return {std::sqrt(pooled / within), total / std::max(time, 1.0)};
}

}  // namespace fieldcast::updating
