#include "runtime/modal/virtual_sensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace fieldcast {

bool can_be_gauge(const ModalSystem& system, std::size_t output) {
  return system.linear(output) && system.sensors[output].derivative == 0;
}

std::vector<MeasuredOutput> usual_gauges(const ModalSystem& system,
                                         std::span<const std::size_t> outputs) {
  const ModalDistribution prior(system);
  std::vector<MeasuredOutput> gauges;
  gauges.reserve(outputs.size());
  for (const auto output : outputs) {
    double variance = 0;
    for (const auto other : outputs)
      if (system.outputs[other].unit == system.outputs[output].unit)
        variance = std::max(variance, prior.variance(system.sensors[other].rows));
    gauges.push_back({output, usual_gauge_noise * std::sqrt(variance)});
  }
  return gauges;
}

VirtualSensor::VirtualSensor(const ModalSystem& system, std::vector<MeasuredOutput> gauges)
    : system_(system),
      gauges_(std::move(gauges)),
      present_(gauges_.size(), true),
      distribution_(system),
      gains_(gauges_.size()),
      spreads_(system.outputs.size()),
      positions_(distribution_.size()) {
  for (const auto& [output, noise] : gauges_)
    if (output >= system.outputs.size() || !can_be_gauge(system, output) || !(noise >= 0))
      throw std::invalid_argument("A gauge must be a signed displacement, stress or strain.");
  prepare();
}

void VirtualSensor::prepare() {
  distribution_ = ModalDistribution(system_);
  for (std::size_t g = 0; g < gauges_.size(); ++g)
    gains_[g] = present_[g] ? distribution_.observe(system_.sensors[gauges_[g].output].rows,
                                                    gauges_[g].noise)
                            : ModalDistribution::Gain();
  for (std::size_t output = 0; output < spreads_.size(); ++output)
    spreads_[output] = std::sqrt(distribution_.variance(system_.sensors[output].rows));
}

Status VirtualSensor::infer(std::span<const double> readings) {
  if (readings.size() != gauges_.size())
    throw std::invalid_argument("The span does not match the gauges.");
  bool changed = false;
  for (std::size_t g = 0; g < readings.size(); ++g) {
    changed = changed || present_[g] != std::isfinite(readings[g]);
    present_[g] = std::isfinite(readings[g]);
  }
  if (changed) prepare();

  std::copy_n(distribution_.prior_mean().begin(), positions_.size(), positions_.begin());
  double chi_square = 0;
  int used = 0;
  for (std::size_t g = 0; g < readings.size(); ++g) {
    const auto& [shift, variance] = gains_[g];
    if (variance == 0) continue;
    const double innovation =
        readings[g] - product_sum(system_.sensors[gauges_[g].output].rows, positions_.data());
    for (std::size_t i = 0; i < positions_.size(); ++i) positions_[i] += innovation * shift[i];
    chi_square += innovation * innovation / variance;
    ++used;
  }
  // Sound readings pass this limit less than once in a million.
  misfit_ = std::sqrt(chi_square);
  return status_ = used == 0                       ? Status::refused
                   : misfit_ < std::sqrt(used) + 4 ? Status::ok
                                                   : Status::uncertain;
}

std::string VirtualSensor::reason() const {
  if (status_ == Status::ok) return "";
  if (status_ == Status::refused) return "no gauge that the structure can move has a reading";
  return fmt::format(
      "the readings are {:.3g} standard deviations from what the model explains: a gauge or its "
      "unit is wrong, or the loads are unlike those of the study",
      misfit_);
}

Estimate VirtualSensor::estimate(std::size_t output) const {
  const auto& sensor = system_.sensors.at(output);
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (status_ == Status::refused || sensor.derivative > 0) return {none, none, none, none};
  double value = product_sum(positions_, sensor.rows.data());
  for (auto start = positions_.size(); start < sensor.rows.size(); start += positions_.size())
    value = std::hypot(value, product_sum(positions_, &sensor.rows[start]));
  return estimate_of(value, spreads_[output]);
}

}  // namespace fieldcast
