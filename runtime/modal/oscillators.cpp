#include "runtime/modal/oscillators.hpp"

#include <cmath>
#include <numbers>

#include "runtime/parallel/batches.hpp"

namespace fieldcast {
namespace {

/// The positions after a step, from rest, under a unit impulse and under a unit force.
struct UnitResponse {
  double impulse = 0;
  double force = 0;
};

/// (e^x - 1) / x.
double relative_growth(double x) { return x == 0 ? 1 : std::expm1(x) / x; }

/// Uses a Taylor series, for steps so short that the closed forms suffer from cancellation.
UnitResponse short_response(double eigenvalue, double rate, double step) {
  UnitResponse sum;
  double earlier = 0;
  double term = step;
  for (int n = 1; n < 16; ++n) {
    sum.impulse += term;
    sum.force += term * step / (n + 1);
    const double next = -step * (rate * n * term + eigenvalue * step * earlier) / (n * (n + 1));
    earlier = term;
    term = next;
  }
  return sum;
}

UnitResponse unit_response(double eigenvalue, double rate, double step) {
  if ((rate + std::sqrt(eigenvalue)) * step < 0.25) return short_response(eigenvalue, rate, step);
  const double decay = rate / 2;
  const double excess = decay * decay - eigenvalue;
  const double root = std::sqrt(std::abs(excess));
  if (excess < 0) {
    const double left = std::exp(-decay * step);
    const double impulse = left * std::sin(root * step) / root;
    return {impulse, (1 - left * std::cos(root * step) - decay * impulse) / eigenvalue};
  }
  // Divided differences of the exponential at the two real roots, which may be equal or zero.
  const double fast = decay + root;
  const double slow = eigenvalue / fast;
  const double impulse = std::exp(-slow * step) * step * relative_growth(-2 * root * step);
  return {impulse, (step * relative_growth(-slow * step) - impulse) / fast};
}

}  // namespace

Oscillators::Oscillators(std::size_t count)
    : eigenvalues_(count), rates_(count), after_impulse_(count), after_force_(count) {}

void Oscillators::set(std::size_t mode, double eigenvalue, double rate) {
  eigenvalues_.at(mode) = eigenvalue;
  rates_[mode] = rate;
  step_ = -1;
}

double Oscillators::frequency(std::size_t mode) const {
  return std::sqrt(eigenvalues_[mode]) / (2 * std::numbers::pi);
}

double Oscillators::damping_ratio(std::size_t mode) const {
  return eigenvalues_[mode] > 0 ? rates_[mode] / (2 * std::sqrt(eigenvalues_[mode])) : 0;
}

void Oscillators::prepare(double seconds) {
  for (std::size_t i = 0; i < size(); ++i) {
    const auto response = unit_response(eigenvalues_[i], rates_[i], seconds);
    after_impulse_[i] = response.impulse;
    after_force_[i] = response.force;
  }
  step_ = seconds;
}

void Oscillators::advance(std::span<double> state, std::span<const double> forces, double seconds) {
  if (seconds != step_) prepare(seconds);
  for_each_slice(size(), [positions = state.data(), velocities = state.data() + size(), forces,
                          eigenvalues = eigenvalues_.data(), rates = rates_.data(),
                          after_impulse = after_impulse_.data(),
                          after_force = after_force_.data()](auto at) {
    const auto position = at.of(positions), velocity = at.of(velocities);
    const auto eigenvalue = at.of(eigenvalues), rate = at.of(rates);
    const auto impulse = at.of(after_impulse), force = at.of(after_force);
    const auto unbalanced = at.of(forces.data()) - eigenvalue * position;
    at.set(positions, position + (impulse * velocity + force * unbalanced));
    at.set(velocities,
           velocity + (impulse * unbalanced - (impulse * rate + force * eigenvalue) * velocity));
  });
}

std::complex<double> Oscillators::receptance(std::size_t mode, double hertz) const {
  const double angular = 2 * std::numbers::pi * hertz;
  const std::complex<double> stiffness(eigenvalues_[mode] - angular * angular,
                                       rates_[mode] * angular);
  return std::conj(stiffness) / std::norm(stiffness);
}

}  // namespace fieldcast
