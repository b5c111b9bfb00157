#pragma once

#include <Eigen/Core>
#include <optional>

#include "core/expression.hpp"
#include "fatigue/sn_curve.hpp"

namespace fieldcast::fatigue {

/// One entry of a fatigue study's `[outputs]`: a statistic of the bending at a horizontal section.
class FatigueMeasure {
 public:
  FatigueMeasure(std::string name, const Section& section, std::span<const Input> inputs);

  [[nodiscard]] const Output& output() const { return output_; }
  [[nodiscard]] double level() const { return level_; }
  [[nodiscard]] const Place& level_place() const { return level_place_; }

  /// Evaluates the output from one period of the moments that bend the section towards x and y.
  /// Without an azimuth, it takes the worst direction.
  [[nodiscard]] double operator()(const Eigen::ArrayX2d& moments, double duration,
                                  std::span<const double> inputs) const;

 private:
  [[nodiscard]] double of(const Eigen::ArrayXd& moment, double duration,
                          std::span<const double> inputs) const;
  [[nodiscard]] double stress_per_moment(std::span<const double> inputs) const;

  Output output_;
  std::string quantity_;
  Place level_place_;
  double level_;
  std::optional<Expression> azimuth_;
  std::optional<SnCurve> curve_;
  Expression diameter_;
  Expression wall_;
  Expression concentration_;
  Expression thickness_exponent_{0.2};
  double slope_ = 4;
  std::optional<double> cycles_;
};

}  // namespace fieldcast::fatigue
