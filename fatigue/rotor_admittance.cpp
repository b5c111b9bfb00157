#include "fatigue/rotor_admittance.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::fatigue {
namespace {

constexpr int wave_numbers = 8000;
constexpr double wave_number_step = 0.05;  // Per rotor radius.
constexpr double least_decay = 1e-3;
constexpr int decays = 281;
constexpr double decays_a_decade = 40;

/// The square of the integral of 2 r^power J_order(k r) over the unit radius, at the middle of each
/// step of k.
Eigen::ArrayXd squared_transform(int order, int power) {
  const auto integrand = [&](double x) { return 2 * std::pow(x, power) * jn(order, x); };
  Eigen::ArrayXd squares(wave_numbers);
  double integral = 0, from = 0;
  for (int i = 0; i < wave_numbers; ++i) {
    const double to = (i + 0.5) * wave_number_step;
    integral +=
        (to - from) / 6 * (integrand(from) + 4 * integrand((from + to) / 2) + integrand(to));
    squares[i] = std::pow(integral / std::pow(to, power + 1), 2);
    from = to;
  }
  return squares;
}

}  // namespace

// exp(-a d) is the integral of a k (a^2 + k^2)^(-3/2) J_0(k d) over k. Graf's addition theorem
// splits J_0 into azimuthal terms, which leaves one integral over k for each.
RotorAdmittance::RotorAdmittance(int blades) : thrust_(decays, passes + 1), tilt_(thrust_) {
  Eigen::ArrayXXd thrust(wave_numbers, passes + 1), tilt(wave_numbers, passes + 1);
  for (int pass = 0; pass <= passes; ++pass) {
    const int order = pass * blades;
    thrust.col(pass) = squared_transform(order, 1);
    tilt.col(pass) =
        (squared_transform(std::abs(order - 1), 2) + squared_transform(order + 1, 2)) / 4;
  }
  const Eigen::ArrayXd edges =
      Eigen::ArrayXd::LinSpaced(wave_numbers + 1, 0, wave_numbers * wave_number_step);
  for (int row = 0; row < decays; ++row) {
    const double decay = least_decay * std::pow(10, row / decays_a_decade);
    const Eigen::ArrayXd beyond = decay / (decay * decay + edges.square()).sqrt();
    const Eigen::ArrayXd weights = beyond.head(wave_numbers) - beyond.tail(wave_numbers);
    for (int pass = 0; pass <= passes; ++pass) {
      thrust_(row, pass) = (weights * thrust.col(pass)).sum();
      tilt_(row, pass) = (weights * tilt.col(pass)).sum();
    }
  }
}

RotorAdmittance::Shares RotorAdmittance::operator()(int pass, double decay) const {
  const double place =
      std::clamp(decays_a_decade * std::log10(decay / least_decay), 0.0, decays - 1.0);
  const int row = std::min(static_cast<int>(place), decays - 2);
  const auto in = [&](const Eigen::ArrayXXd& table) {
    return table(row, pass) + (place - row) * (table(row + 1, pass) - table(row, pass));
  };
  return {in(thrust_), in(tilt_)};
}

}  // namespace fieldcast::fatigue
