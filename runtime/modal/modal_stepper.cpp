#include "runtime/modal/modal_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "runtime/parallel/batches.hpp"

namespace fieldcast {
namespace {

/// A sensor's value, and the variance of its error.
std::pair<double, double> weigh_modes(const Rows& rows, const double* motions,
                                      const double* variances, std::span<const double> direct,
                                      std::span<const double> drives) {
  using Batch = xsimd::batch<double>;
  Batch variance(0.0);
  double value = 0;
  double squares = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    Batch sum(0.0);
    for (std::size_t i = 0; i < rows.length(); i += Batch::size) {
      const auto weights = Batch::load_aligned(rows[row] + i);
      sum = fma(weights, Batch::load_aligned(motions + i), sum);
      variance = fma(weights * weights, Batch::load_aligned(variances + i), variance);
    }
    value = sum_of_lanes(sum);
    if (!direct.empty()) {
      const auto own = direct.subspan(row * (drives.size() + 1));
      value += std::inner_product(drives.begin(), drives.end(), own.begin(), own[drives.size()]);
    }
    squares += value * value;
  }
  return {rows.count() == 1 ? value : std::sqrt(squares), sum_of_lanes(variance)};
}

}  // namespace

ModalStepper::ModalStepper(ModalSystem system)
    : system_(std::move(system)),
      tables_{Box(system_.inputs), Rows(system_.drives().size() + 1, system_.modes.size())},
      drives_(system_.formulas.size()),
      forces_(padded(system_.modes.size())),
      motions_(3, system_.modes.size()),
      variances_(3, system_.modes.size()) {
  const auto count = system_.modes.size();
  tables_.kept.resize(count);
  tables_.flexibilities.resize(count);
  std::fill_n(tables_.kept.begin(), system_.kept, 1);
  for (const auto& sensor : system_.sensors) {
    tables_.sensors.emplace_back(sensor.rows.size() / count, count);
    tables_.has_rates = tables_.has_rates || sensor.derivative > 0;
  }
  tabulate();
}

void ModalStepper::tabulate() {
  const auto fill = [](const std::vector<double>& values, Rows& rows) {
    for (std::size_t row = 0; row < rows.count(); ++row)
      std::copy_n(&values[row * rows.length()], rows.length(), rows[row]);
  };
  fill(system_.loads, tables_.loads);
  for (std::size_t i = 0; i < system_.sensors.size(); ++i)
    fill(system_.sensors[i].rows, tables_.sensors[i]);
  for (auto i = system_.kept; i < system_.modes.size(); ++i)
    tables_.flexibilities[i] = 1 / system_.modes.eigenvalues()[i];
}

Verdict ModalStepper::load(std::span<const double> state, std::span<const double> inputs) {
  using Batch = xsimd::batch<double>;
  const auto& loads = tables_.loads;
  const auto count = loads.length(), stride = loads.stride();
  if (state.size() != 2 * count || inputs.size() != system_.inputs.size())
    throw std::invalid_argument("The spans do not match the modal model's state and inputs.");
  auto verdict = tables_.box.check(inputs.data());
  if (!drives_.empty() && verdict.status == Status::ok) verdict = find_drives(inputs);
  const auto drives = drives_.empty() ? inputs : std::span<const double>(drives_);
  const double* const first = loads[0];
  double* const forces = forces_.data();
  for (std::size_t i = 0; i < count; i += Batch::size) {
    auto force = Batch::load_aligned(first + drives.size() * stride + i);
    for (std::size_t drive = 0; drive < drives.size(); ++drive)
      force = fma(Batch(drives[drive]), Batch::load_aligned(first + drive * stride + i), force);
    force.store_aligned(forces + i);
  }
  return verdict;
}

Verdict ModalStepper::find_drives(std::span<const double> inputs) {
  system_.formulas.evaluate(inputs.data(), drives_.data());
  for (std::size_t i = 0; i < drives_.size(); ++i)
    if (!std::isfinite(drives_[i])) return {Status::refused, Cause::no_data, i};
  return {};
}

Verdict ModalStepper::step(std::span<double> state, std::span<const double> inputs,
                           double seconds) {
  if (!(seconds >= 0) || std::isinf(seconds))
    throw std::invalid_argument("A step must last a finite time, of zero or more.");
  const auto verdict = load(state, inputs);
  if (verdict.status == Status::ok) system_.modes.advance(state, forces_, seconds);
  return verdict;
}

// A truncated mode oscillates about its static deflection. The error estimate uses its mean square
// over a cycle, which unlike its present value does not pass through zero.
void ModalStepper::find_motions(std::span<const double> state) {
  const auto count = system_.modes.size();
  for_each_slice(
      count, [positions = state.data(), velocities = state.data() + count, forces = forces_.data(),
              kept = tables_.kept.data(), flexibilities = tables_.flexibilities.data(),
              motions = motions_[0], variances = variances_[0]](auto at) {
        const auto position = at.of(positions), velocity = at.of(velocities),
                   flexibility = at.of(flexibilities);
        const auto motion = at.of(kept) * position + at.of(forces) * flexibility;
        const auto swing = position - motion;
        at.set(motions, motion);
        at.set(variances, (swing * swing + velocity * velocity * flexibility) * 0.5);
      });
}

void ModalStepper::find_rates(std::span<const double> state) {
  const auto eigenvalues = system_.modes.eigenvalues();
  const auto velocities = state.last(system_.modes.size());
  for (std::size_t i = 0; i < system_.kept; ++i) {
    motions_[1][i] = velocities[i];
    motions_[2][i] =
        forces_[i] - eigenvalues[i] * state[i] - system_.modes.rates()[i] * velocities[i];
  }
  for (auto i = system_.kept; i < system_.modes.size(); ++i) {
    variances_[1][i] = variances_[0][i] * eigenvalues[i];
    variances_[2][i] = variances_[1][i] * eigenvalues[i];
  }
}

Verdict ModalStepper::read(std::span<const double> state, std::span<const double> inputs,
                           std::span<Estimate> estimates) {
  if (estimates.size() != system_.outputs.size())
    throw std::invalid_argument("The span does not match the modal model's outputs.");
  auto verdict = load(state, inputs);
  if (verdict.status == Status::refused) {
    std::fill(estimates.begin(), estimates.end(), no_estimate);
    return verdict;
  }
  find_motions(state);
  if (tables_.has_rates) find_rates(state);
  const auto drives = drives_.empty() ? inputs : std::span<const double>(drives_);
  for (std::size_t output = 0; output < estimates.size(); ++output) {
    const auto& sensor = system_.sensors[output];
    const auto [value, variance] =
        weigh_modes(tables_.sensors[output], motions_[sensor.derivative],
                    variances_[sensor.derivative], sensor.direct, drives);
    const double sd = sensor.margin * std::sqrt(variance) + sensor.least_sd;
    estimates[output] = estimate_of(value, sd);
    if (verdict.status == Status::ok && !(sd <= sensor.spread_limit && std::isfinite(value)))
      verdict = {Status::uncertain, Cause::wide_spread, output, sd};
  }
  return verdict;
}

std::string ModalStepper::reason(const Verdict& verdict) const {
  if (verdict.cause == Cause::none) return "";
  if (verdict.cause == Cause::no_data)
    return fmt::format("the load \"{}\" has no value at these inputs",
                       system_.drives()[verdict.index].name);
  if (verdict.cause != Cause::wide_spread) return tables_.box.reason(verdict);
  if (!std::isfinite(verdict.value)) return "the state holds a value that is not a number";
  return fmt::format(
      "the estimated error of {} is {:.3g}, above its limit of {:.3g}: the loads change faster "
      "than the model's band of {:.3g} Hz",
      outputs()[verdict.index].name, verdict.value, system_.sensors[verdict.index].spread_limit,
      system_.band);
}

}  // namespace fieldcast
