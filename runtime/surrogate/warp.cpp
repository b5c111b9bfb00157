#include "runtime/surrogate/warp.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {
namespace {

/// A stage weaker than this is taken to first order, which avoids 0 / 0.
constexpr double faint = 1e-6;
/// A stage turns straight once it is this much steeper than anywhere in [0, 1].
constexpr double steepest = 4;

struct WarpStage {
  double value;
  double slope;
  double by_strength;
};

WarpStage faint_stage(double t, double strength, double sign) {
  const double bow = sign * t * (1 - t) / 2;
  return {t + strength * bow, 1 + strength * sign * (0.5 - t), bow};
}

WarpStage logarithm_stage(double t, double strength, double gain) {
  if (std::abs(strength) < faint) return faint_stage(t, strength, 1);
  const double rise = gain * t;
  const double held = std::max(rise, std::min(1.0, 1 + gain) / steepest - 1);
  const double reciprocal = 1 / ((1 + held) * strength);
  const double value = std::log1p(held) / strength + (rise < held ? (rise - held) * reciprocal : 0);
  return {value, gain * reciprocal, (1 + gain) * t * reciprocal - value / strength};
}

WarpStage exponential_stage(double t, double strength, double gain) {
  if (std::abs(strength) < faint) return faint_stage(t, strength, -1);
  const double exponent = strength * t;
  const double held = std::min(exponent, std::max(0.0, strength) + std::log(steepest));
  const double rise = std::expm1(held);
  const double value = (rise + (exponent - held) * (1 + rise)) / gain;
  return {value, strength * (1 + rise) / gain, (t * (1 + rise) - value * (1 + gain)) / gain};
}

}  // namespace

Warp::Warp(double pole, double power)
    : pole_(pole), power_(power), pole_gain_(std::expm1(pole)), power_gain_(std::expm1(power)) {}

// Inlining everything lets the compiler drop the derivatives.
[[gnu::flatten]] double Warp::operator()(double t) const {
  return is_identity() ? t : expand(t).value;
}

Warp::Expansion Warp::expand(double t) const {
  const auto first = logarithm_stage(t, pole_, pole_gain_);
  const auto second = exponential_stage(first.value, power_, power_gain_);
  return {second.value, second.slope * first.slope, second.slope * first.by_strength,
          second.by_strength};
}

}  // namespace fieldcast
