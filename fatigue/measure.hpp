#pragma once

#include <Eigen/Core>
#include <optional>

#include "core/expression.hpp"
#include "core/study.hpp"
#include "fatigue/rainflow.hpp"

namespace fieldcast::fatigue {

/// The time that some histories cover.
struct Stretch {
  double duration = 0;
  bool periodic = true;  ///< If not, the ranges that stay open count as half cycles.
};

/// One entry of a fatigue study's `[outputs]`: a statistic of the bending at a horizontal section,
/// or of a recorded moment.
class FatigueMeasure {
 public:
  FatigueMeasure(std::string name, const Section& section, std::span<const Input> inputs);

  [[nodiscard]] const Output& output() const { return output_; }
  /// The channels of a recorded moment. Without them, the moment is the structure's at level().
  [[nodiscard]] const std::optional<Setting>& channels() const { return channels_; }
  [[nodiscard]] double level() const { return level_; }
  [[nodiscard]] const Place& level_place() const { return level_place_; }

  /// Evaluates the output from the moments that bend the section towards x and y. Without an
  /// azimuth, it takes the worst direction.
  [[nodiscard]] double operator()(const Eigen::ArrayX2d& moments, const Stretch& stretch,
                                  std::span<const double> inputs) const;
  /// The output over several records, from its value in each. An equivalent moment is the one that
  /// does their mean damage, and any other output is their mean.
  [[nodiscard]] double pooled(const Eigen::ArrayXd& values) const;

 private:
  [[nodiscard]] double of(const Eigen::ArrayXd& moment, const Stretch& stretch,
                          std::span<const double> inputs) const;
  [[nodiscard]] double stress_per_moment(std::span<const double> inputs) const;

  Output output_;
  std::string quantity_;
  std::optional<Setting> channels_;
  Place level_place_;
  double level_ = 0;
  std::optional<Expression> azimuth_;
  std::optional<fem::SnCurve> curve_;
  Expression diameter_;
  Expression wall_;
  Expression concentration_;
  Expression thickness_exponent_{0.2};
  double slope_ = 4;
  std::optional<double> cycles_;
};

/// The entries of a study's `[outputs]`.
[[nodiscard]] std::vector<FatigueMeasure> read_measures(const Study& study);
[[nodiscard]] std::vector<Output> outputs_of(std::span<const FatigueMeasure> measures);

}  // namespace fieldcast::fatigue
