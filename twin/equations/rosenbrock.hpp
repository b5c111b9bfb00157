#pragma once

#include <array>

#include "twin/equations/integrator.hpp"

namespace fieldcast::twin {

/// Hairer and Wanner's RODAS, a Rosenbrock method of order 4. Unlike BDF it needs no history, so it
/// is cheap to start and restart on small systems.
class Rosenbrock {
 public:
  /// Linearises the rates at a step's start, where they are `slopes`. Returns the evaluations made.
  std::size_t begin(Rates& rates, double t, std::span<const double> y,
                    std::span<const double> slopes, double length);
  /// Takes six evaluations. Leaves NaN in `end` if the step has no solution.
  void attempt(Rates& rates, double t, std::span<const double> y, std::span<const double> slopes,
               double length, std::span<double> end);

  /// The error estimate of each state: the greater of those at the step's end and inside it.
  [[nodiscard]] std::span<const double> errors() const { return stages_[5]; }
  /// The dense output of state `i` less its linear interpolant, a fraction `gone` through the last
  /// step.
  [[nodiscard]] double bulge(std::size_t i, double gone) const;
  /// An upper bound on the Jacobian's spectral radius.
  [[nodiscard]] double fastest_rate() const;

 private:
  void invert(double shift);
  [[nodiscard]] double solved(std::size_t i) const;
  void check_inside(Rates& rates, double t, std::span<const double> y, double length,
                    std::span<const double> end);

  std::size_t size_ = 0;
  std::vector<double> jacobian_;
  std::vector<double> drift_;  ///< The partial derivative of the rates with respect to time.
  std::vector<double> rows_;   ///< The shifted Jacobian, with its inverse beside it.
  std::vector<double> right_;
  std::vector<double> inside_;
  std::array<std::vector<double>, 6> stages_;
};

}  // namespace fieldcast::twin
