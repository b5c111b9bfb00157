#include "runtime/heat/network_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/heat/network_record.hpp"

namespace fieldcast {
namespace {

/// What a Verdict's index means when no input is at fault.
enum NetworkFault : std::size_t {
  beyond_limits,
  bad_state,
  bad_seconds,
  too_much_work,
  variable_out_of_range
};

/// Steps shrink towards the instant at which the caller reads, since the error of an earlier one
/// has time to fade.
double graded_step(double wanted, double left) {
  const double shortest = wanted / 6;
  if (left <= shortest) return left;
  return std::min(wanted, std::max(0.35 * left, std::min(shortest, left / 2)));
}

}  // namespace

NetworkStepper::NetworkStepper(const Artifact& artifact)
    : NetworkStepper{ArtifactReader(artifact, "stepping"), read_network_record(artifact)} {}

NetworkStepper::NetworkStepper(const ArtifactReader& reader, const NetworkRecord& record)
    : box_(reader.manifest.inputs),
      outputs_(reader.outputs()),
      variables_(std::make_shared<Variables>(
          record.variables.is_null() ? Variables(inputs())
                                     : Variables::read(record.variables, inputs(), {reader.file}))),
      network_(reader, record, variables_->size()),
      kernel_(network_),
      nodes_(std::make_shared<NetworkNodes>(reader, network_)),
      grid_(std::make_shared<Grid>(reader.grid())),
      step_change_(record.step_change),
      coldest_tried_(record.tried[0]),
      hottest_tried_(record.tried[1]),
      memory_(record.duration),
      field_spread_(record.spread),
      initial_(2 + network_.lines.size() + outputs_.size() + memory_.size() + network_.size()),
      state_(initial_),
      point_(variables_->size()),
      temperatures_(network_.size()),
      powers_(network_.lines.size() * network_.planes) {
  const auto nodes = nodes_->mesh_node.size();
  reader.require(grid_->points.size() == 3 * nodes && step_change_ > 0, "nodes");
  reader.require(record.outputs.size() == outputs_.size(), "outputs");
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    gauges_.emplace_back(reader, record, i, network_, point_.size(), nodes);
  if (!record.nodes_move) return;
  positions_ = {reader, "positions", point_.size(), 3 * nodes};
  fields_.push_back({"position", 3});
}

std::unique_ptr<Stepper> NetworkStepper::copy() const {
  return std::make_unique<NetworkStepper>(*this);
}

Verdict NetworkStepper::load_state(std::span<const double> state, std::span<const double> inputs) {
  if (state.size() != state_.size() || inputs.size() != box_.inputs().size())
    throw std::invalid_argument("The spans do not match the model's state and inputs.");
  if (const auto verdict = box_.check(inputs.data()); verdict.status != Status::ok) return verdict;
  out_of_range_ = variables_->centre(inputs.data(), point_.data());
  kernel_.refresh(network_, network_.update(point_));
  for (auto& gauge : gauges_) gauge.update(point_);

  std::copy(state.begin(), state.end(), state_.begin());
  if (!std::all_of(state.begin(), state.end(), [](double x) { return std::isfinite(x); }))
    return {Status::refused, Cause::no_data, bad_state};
  if (state_[0] == 0) start();
  double jump = 0;
  for (std::size_t i = 0; i < network_.constrained.size(); ++i) {
    const auto aggregate = network_.constrained[i];
    const double given = network_.enthalpy_at(aggregate, network_.constrained_temperatures[i]);
    jump = std::max(jump, std::abs(given - std::exchange(enthalpies()[aggregate], given)));
  }
  if (jump > 0) memory_.add(changes(), 0, jump, 0);
  return {};
}

void NetworkStepper::start() {
  for (std::size_t i = 0; i < network_.size(); ++i)
    enthalpies()[i] = network_.enthalpy_at(i % network_.aggregates, network_.start[i]);
  for (std::size_t i = 0; i < gauges_.size(); ++i)
    sums()[i] = gauges_[i].kind == NetworkGauge::Kind::stored ? -stored_energy() : 0;
  // Uneven initial temperatures cause the same kind of error as a sudden change.
  const auto [coldest, hottest] =
      std::ranges::minmax(std::span(&network_.start[0], network_.size()));
  std::fill_n(changes(), memory_.size(), 0.0);
  memory_.add(changes(), 0, hottest - coldest, 0);
}

Verdict NetworkStepper::check_temperatures() {
  Verdict verdict;
  if (out_of_range_ < point_.size())
    verdict = {Status::uncertain, Cause::no_data, variable_out_of_range,
               static_cast<double>(out_of_range_)};
  network_.find_temperatures(enthalpies(), temperatures_.data());
  for (std::size_t i = 0; i < temperatures_.size();)
    for (std::size_t j = 0; j < network_.aggregates; ++j, ++i) {
      const double temperature = temperatures_[i];
      if (!(temperature >= network_.limits[2 * j] && temperature <= network_.limits[2 * j + 1]))
        return {Status::refused, Cause::no_data, beyond_limits, temperature};
      if (temperature < coldest_tried_ || temperature > hottest_tried_)
        verdict = {Status::uncertain, Cause::wide_spread, 0, temperature};
    }
  return verdict;
}

void NetworkStepper::find_powers(double seconds) {
  for (std::size_t l = 0; l < network_.lines.size(); ++l) {
    const auto& line = network_.lines[l];
    line.mean_powers(network_.places, travels()[l], line.speed() * seconds,
                     &powers_[l * network_.planes]);
  }
}

void NetworkStepper::sum_energies(double seconds) {
  for (std::size_t i = 0; i < gauges_.size(); ++i) {
    if (gauges_[i].kind != NetworkGauge::Kind::energy) continue;
    for (std::size_t p = 0; gauges_[i].has_loads() && p < network_.planes; ++p)
      std::copy_n(kernel_.temperatures(p), network_.aggregates,
                  &temperatures_[p * network_.aggregates]);
    sums()[i] += seconds * gauges_[i].flow(network_, temperatures_.data(), powers_.data());
  }
}

/// A first-order step's error is in proportion to its change, so the step control holds that level.
bool NetworkStepper::advance(double seconds) {
  constexpr int most_work = 3'000'000;  // In stages.
  double& wanted = state_[1];
  if (!(wanted > 0)) wanted = seconds;
  kernel_.begin(enthalpies());
  int work = 0;
  for (double left = seconds; left > 0;) {
    wanted = std::min(wanted, kernel_.linearise(network_));
    for (std::size_t l = 0; l < network_.lines.size(); ++l)
      wanted = std::min(wanted, network_.lines[l].longest_step(network_.places, travels()[l]));
    double length = 0, largest = 0, stride = 0;
    const double aim = memory_.aim(changes(), step_change_);
    do {
      length = graded_step(wanted, left);
      find_powers(length);
      const auto change = kernel_.attempt(network_, length, powers_.data());
      largest = change.largest;
      stride = std::max(change.typical, largest / 8);
      const double excess = stride / aim;
      wanted = std::isfinite(excess) ? std::min(length / excess, 2 * wanted) : length / 8;
      if ((work += change.stages) > most_work || !(wanted > 1e-14 * seconds)) return false;
    } while (length > 2 * graded_step(wanted, left));
    memory_.add(changes(), length, largest, stride);
    sum_energies(length);
    for (std::size_t l = 0; l < network_.lines.size(); ++l)
      travels()[l] += network_.lines[l].speed() * length;
    left -= length;
    if (kernel_.accept() || left == 0) continue;
    // Single and double precision may disagree on whether an aggregate is within its limits.
    kernel_.end(enthalpies());
    if (check_temperatures().status == Status::refused) return true;
    kernel_.begin(enthalpies());
  }
  kernel_.end(enthalpies());
  return true;
}

Verdict NetworkStepper::step(std::span<double> state, std::span<const double> inputs,
                             double seconds) {
  if (const auto verdict = load_state(state, inputs); verdict.status != Status::ok) return verdict;
  if (!(seconds >= 0 && std::isfinite(seconds)))
    return {Status::refused, Cause::no_data, bad_seconds, seconds};
  if (seconds > 0 && !advance(seconds))
    return {Status::refused, Cause::no_data, too_much_work, seconds};
  state_[0] += seconds;
  const auto verdict = check_temperatures();
  if (verdict.status != Status::refused) std::copy(state_.begin(), state_.end(), state.begin());
  return verdict;
}

double NetworkStepper::stored_energy() {
  double sum = 0;
  for (std::size_t i = 0; i < network_.size(); ++i)
    sum += network_.lengths[i / network_.aggregates] *
           network_.capacities[i % network_.aggregates] * enthalpies()[i];
  return sum;
}

double NetworkStepper::value_of(std::size_t output) {
  using Kind = NetworkGauge::Kind;
  const auto& gauge = gauges_[output];
  double value = 0;
  switch (gauge.kind) {
    case Kind::weighted:
      return std::transform_reduce(temperatures_.begin(), temperatures_.end(), &gauge.weights[0],
                                   0.0);
    case Kind::stored:
      return stored_energy() + sums()[output];
    case Kind::flow:
      find_powers(0);
      return gauge.flow(network_, temperatures_.data(), powers_.data());
    case Kind::energy:
      return sums()[output];
    case Kind::travel:
      for (std::size_t l = 0; l < gauge.gains.size(); ++l)
        value += gauge.gains[l] * network_.lines[l].position(travels()[l]);
      return value;
    default:
      const double sign = gauge.kind == Kind::highest ? 1 : -1;
      value = -std::numeric_limits<double>::infinity();
      for (const auto place : gauge.places)
        value = std::max(value, sign * nodes_->temperature(place, temperatures_.data()));
      return sign * value;
  }
}

double NetworkStepper::gain_of(const NetworkGauge& gauge) const {
  return gauge.kind == NetworkGauge::Kind::flow ? gauge.sensitivity(network_, temperatures_.data())
                                                : 1;
}

ErrorIndicators NetworkStepper::indicators_of(const NetworkGauge& gauge, double value,
                                              double gain) const {
  auto indicators = indicators_;
  for (double& sign : indicators.values) sign *= gain;
  if (!gauge.is_temperature()) indicators.values[ErrorIndicators::size] = value;
  if (gauge.kind == NetworkGauge::Kind::energy) indicators.values[ErrorIndicators::age] = state_[0];
  return indicators;
}

double NetworkStepper::sd_of(const NetworkGauge& gauge, double value) {
  if (memory_.size() == 0) return gauge.sd;
  const double gain = gain_of(gauge);
  const bool is_instant = gauge.is_temperature() || gauge.kind == NetworkGauge::Kind::flow;
  const double unmeasured = is_instant ? gain * memory_.unmeasured(changes()) : 0;
  return std::sqrt(gauge.sd * gauge.sd + unmeasured * unmeasured +
                   indicators_of(gauge, value, gain).variance(gauge.spread));
}

Verdict NetworkStepper::observe(std::span<const double> state, std::span<const double> inputs) {
  if (const auto verdict = load_state(state, inputs); verdict.status != Status::ok) return verdict;
  const auto verdict = check_temperatures();
  indicators_ = memory_.indicators(changes(), network_, temperatures_);
  return verdict;
}

Verdict NetworkStepper::read(std::span<const double> state, std::span<const double> inputs,
                             std::span<Estimate> estimates) {
  if (estimates.size() != outputs_.size())
    throw std::invalid_argument("The estimates do not match the model's outputs.");
  const auto verdict = observe(state, inputs);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const bool refused = verdict.status == Status::refused;
    const double mean = refused ? std::numeric_limits<double>::quiet_NaN() : value_of(i);
    const double sd = refused ? mean : sd_of(gauges_[i], mean);
    estimates[i] = estimate_of(mean, sd);
  }
  return verdict;
}

Verdict NetworkStepper::read_field(std::size_t field, std::span<const double> state,
                                   std::span<const double> inputs, std::span<double> mean,
                                   std::span<double> sd) {
  const auto verdict = observe(state, inputs);
  if (!can_fill(verdict, field, mean, sd)) return verdict;
  if (field > 0) {
    positions_.update(point_);
    std::copy_n(&positions_[0], mean.size(), mean.begin());
    std::fill(sd.begin(), sd.end(), 0.0);
    return verdict;
  }
  const double variance = memory_.size() > 0 ? indicators_.variance(field_spread_) : 1;
  const double unmeasured = memory_.unmeasured(changes());
  for (std::size_t place = 0; place < mean.size(); ++place) {
    mean[nodes_->mesh_node[place]] = nodes_->temperature(place, temperatures_.data());
    if (sd.empty()) continue;
    const double share = nodes_->sd[place / network_.planes];
    sd[nodes_->mesh_node[place]] = std::sqrt(share * share * variance + unmeasured * unmeasured);
  }
  return verdict;
}

std::string NetworkStepper::reason(const Verdict& verdict) const {
  if (verdict.status == Status::ok) return "";
  if (verdict.cause == Cause::wide_spread)
    return fmt::format(
        "the body is at {:.4g} C, and the model's error is known from {:.4g} to {:.4g} C",
        verdict.value, coldest_tried_, hottest_tried_);
  if (verdict.cause != Cause::no_data) return box_.reason(verdict);
  switch (verdict.index) {
    case beyond_limits:
      return fmt::format(
          "the body reaches {:.5g} C, beyond the temperatures that its materials or the model "
          "cover",
          verdict.value);
    case variable_out_of_range:
      return fmt::format("\"{}\" has a value here that it had nowhere when the model was built",
                         variables_->ranges().at(static_cast<std::size_t>(verdict.value)).name);
    case bad_state:
      return "the state holds a value that is not a finite number";
    case bad_seconds:
      return fmt::format("a step cannot last {:g} s", verdict.value);
    default:
      return fmt::format("{:g} s is too long for one step of this model", verdict.value);
  }
}

}  // namespace fieldcast
