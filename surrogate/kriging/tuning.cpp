#include "surrogate/kriging/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "surrogate/kriging/likelihood.hpp"

namespace fieldcast {
namespace {

using dense::Matrix;
using dense::Vector;

double prior_loss(const Candidate& candidate) {
  double loss = 0;
  for (const auto& parameter : candidate.parameters)
    loss += std::pow((parameter.value - parameter.prior_mean) / parameter.prior_sd, 2) / 2;
  return loss;
}

/// A quadratic model of the loss near a candidate, with each parameter scaled by its stride.
struct Quadratic {
  Quadratic(Likelihood::Derivatives derivatives, const Candidate& candidate)
      : slope(std::move(derivatives.gradient)), curvature(std::move(derivatives.information)) {
    for (Eigen::Index p = 0; p < slope.size(); ++p) {
      const auto& parameter = candidate.parameters[p];
      const double precision = std::pow(parameter.prior_sd, -2);
      slope[p] += precision * (parameter.value - parameter.prior_mean);
      curvature(p, p) += precision;
      slope[p] *= parameter.stride;
      curvature.row(p) *= parameter.stride;
      curvature.col(p) *= parameter.stride;
    }
  }

  /// Powell's damped BFGS update of the curvature, from a past step and its change of gradient.
  void learn(const Vector& step, Vector slope_change) {
    const Vector expected = curvature * step;
    const double assumed = step.dot(expected), met = step.dot(slope_change);
    if (!(assumed > 0)) return;
    if (met < 0.2 * assumed)
      slope_change = expected + 0.8 * assumed / (assumed - met) * (slope_change - expected);
    curvature.noalias() += slope_change * (slope_change / step.dot(slope_change)).transpose();
    curvature.noalias() -= expected * (expected / assumed).transpose();
  }

  /// The Newton step, damped until no parameter moves further than `radius` or past its bounds.
  [[nodiscard]] Vector step(const Candidate& candidate, double radius) const {
    Vector least(slope.size()), most(slope.size()), at_bound = Vector::Zero(slope.size());
    for (Eigen::Index p = 0; p < slope.size(); ++p) {
      const auto& parameter = candidate.parameters[p];
      least[p] = (parameter.low - parameter.value) / parameter.stride;
      most[p] = (parameter.high - parameter.value) / parameter.stride;
      if (std::abs(slope[p] > 0 ? least[p] : most[p]) < 1e-3) at_bound[p] = 1e30;
    }
    for (int attempt = 0; attempt < 40; ++attempt) {
      Matrix system = curvature;
      system.diagonal().array() += at_bound.array() + 0.01 * (std::pow(3, attempt) - 1);
      if (!dense::cholesky(system)) continue;
      Vector step = -slope;
      dense::solve_factorised(system, step);
      if (step.cwiseAbs().maxCoeff() <= radius) return step.cwiseMax(least).cwiseMin(most);
    }
    return Vector::Zero(slope.size());
  }

  [[nodiscard]] double gain(const Vector& step) const {
    return -step.dot(slope + curvature * step / 2);
  }

  Vector slope;
  Matrix curvature;
};

Candidate descend(Candidate candidate, Likelihood& likelihood, const Effort& effort) {
  constexpr std::size_t remembered_steps = 4;
  candidate.loss = likelihood.evaluate_firmly(candidate);
  candidate.loss += prior_loss(candidate);

  std::deque<std::pair<Vector, Vector>> history;
  Vector step, last_slope;
  double radius = 1;
  for (int steps = 0; steps < effort.steps; ++steps) {
    Quadratic model(likelihood.differentiate(), candidate);
    if (steps > 0) history.emplace_back(step, model.slope - last_slope);
    if (history.size() > remembered_steps) history.pop_front();
    for (const auto& past : history) model.learn(past.first, past.second);
    last_slope = model.slope;

    double gain = 0, expected = 0;
    for (int attempt = 0; !(gain > 0); ++attempt) {
      step = model.step(candidate, radius);
      expected = model.gain(step);
      if (attempt == 4 || !(std::abs(expected) > effort.tolerance / 2)) return candidate;
      auto trial = candidate;
      for (Eigen::Index p = 0; p < step.size(); ++p)
        trial.parameters[p].value += step[p] * trial.parameters[p].stride;
      trial.loss = likelihood.evaluate(trial) + prior_loss(trial);
      gain = candidate.loss - trial.loss;
      if (gain > 0) candidate = std::move(trial);
      radius = gain > expected / 4 ? std::min(1.5, 2 * radius) : step.cwiseAbs().maxCoeff() / 2.5;
    }
    if (gain < effort.tolerance && expected < 4 * effort.tolerance) break;
  }
  return candidate;
}

}  // namespace

Candidate tune(const Candidate& start, const Samples& samples, const Effort& effort) {
  Likelihood likelihood(samples);
  return descend(start, likelihood, effort);
}

std::vector<Moments> leave_one_out(Candidate candidate, const Samples& samples) {
  Likelihood likelihood(samples);
  likelihood.evaluate_firmly(candidate);
  return likelihood.leave_one_out();
}

GaussianProcess condition(Candidate candidate, const Samples& samples, bool with_spread) {
  Likelihood likelihood(samples);
  likelihood.evaluate_firmly(candidate);
  return likelihood.process(with_spread);
}

}  // namespace fieldcast
