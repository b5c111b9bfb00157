#pragma once

#include <string>

#include "runtime/modal/modal_distribution.hpp"
#include "runtime/predictor.hpp"

namespace fieldcast {

/// An output of a modal system that is measured.
struct MeasuredOutput {
  std::size_t output = 0;
  double noise = 0;  ///< The standard deviation of a reading.
};

/// Whether an output can serve as a gauge: it is signed, and follows from the positions alone.
[[nodiscard]] bool can_be_gauge(const ModalSystem& system, std::size_t output);

/// Makes gauges of those outputs, each with the default noise for its unit.
[[nodiscard]] std::vector<MeasuredOutput> usual_gauges(const ModalSystem& system,
                                                       std::span<const std::size_t> outputs);

/// Infers a structure's whole shape from a few gauges, one instant at a time. It needs neither the
/// loads nor the past. The system must outlive it.
class VirtualSensor {
 public:
  VirtualSensor(const ModalSystem& system, std::vector<MeasuredOutput> gauges);

  /// Takes a reading for each gauge, with NaN for one that is missing. Refuses if all are, and is
  /// `uncertain` if they contradict each other or the loads' ranges. Allocates only when the set of
  /// missing ones changes.
  Status infer(std::span<const double> readings);
  /// The last status in words. Empty if it was ok.
  [[nodiscard]] std::string reason() const;

  /// The inferred value of an output. NaN for a velocity or an acceleration.
  [[nodiscard]] Estimate estimate(std::size_t output) const;
  [[nodiscard]] std::span<const double> positions() const { return positions_; }
  [[nodiscard]] const ModalDistribution& distribution() const { return distribution_; }

 private:
  void prepare();

  const ModalSystem& system_;
  std::vector<MeasuredOutput> gauges_;
  std::vector<bool> present_;
  ModalDistribution distribution_;
  std::vector<ModalDistribution::Gain> gains_;
  std::vector<double> spreads_;  ///< Each output's standard deviation.
  std::vector<double> positions_;
  Status status_ = Status::refused;
  double misfit_ = 0;  ///< The square root of the readings' chi-square.
};

}  // namespace fieldcast
