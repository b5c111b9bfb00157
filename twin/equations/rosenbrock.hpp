#pragma once

#include <array>

#include "twin/equations/integrator.hpp"

namespace fieldcast::twin {

/// Steps of Hairer and Wanner's RODAS, a linearly implicit method of order 4. Unlike backward
/// differences it needs no history, so on few states it is cheap to begin and to restart.
class Rosenbrock {
 public:
  /// Linearises the rates at a step's start, where they are `slopes`. Returns the evaluations made.
  std::size_t begin(Rates& rates, double t, std::span<const double> y,
                    std::span<const double> slopes, double length);
  /// Takes six evaluations. Leaves NaN in `end` if the step has no solution.
  void attempt(Rates& rates, double t, std::span<const double> y, std::span<const double> slopes,
               double length, std::span<double> end);

  /// At the step's end or within it, whichever is the greater.
  [[nodiscard]] std::span<const double> errors() const { return stages_[5]; }
  /// How far state `i` lies from the straight line, a share `gone` through the last step.
  [[nodiscard]] double bulge(std::size_t i, double gone) const;
  /// No eigenvalue is larger.
  [[nodiscard]] double fastest_rate() const;

 private:
  void invert(double shift);
  [[nodiscard]] double solved(std::size_t i) const;
  void check_inside(Rates& rates, double t, std::span<const double> y, double length,
                    std::span<const double> end);

  std::size_t size_ = 0;
  std::vector<double> jacobian_;
  std::vector<double> drift_;  ///< The rates' own change with time.
  std::vector<double> rows_;   ///< The shifted Jacobian, with its inverse beside it.
  std::vector<double> right_;
  std::vector<double> inside_;
  std::array<std::vector<double>, 6> stages_;
};

}  // namespace fieldcast::twin
