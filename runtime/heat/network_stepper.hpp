#pragma once

#include "runtime/fields.hpp"
#include "runtime/heat/network_kernel.hpp"
#include "runtime/heat/network_outputs.hpp"
#include "runtime/parametric/variables.hpp"
#include "runtime/stepper.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

/// An artifact of the kind "stepping": a reduced heat model.
///
/// Its state holds the time, the length of step that it will try next, how far the bar has moved
/// through each line of coils, a sum for each output, a ChangeMemory, and the aggregates'
/// enthalpies. At time zero the temperatures are the study's initial ones, at whatever inputs are
/// given then.
class NetworkStepper final : public Stepper, public FieldReader {
 public:
  explicit NetworkStepper(const Artifact& artifact);

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override;
  [[nodiscard]] const std::vector<Input>& inputs() const override { return box_.inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return outputs_; }
  [[nodiscard]] std::span<const double> initial_state() const override { return initial_; }
  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override;
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override;
  [[nodiscard]] std::string reason(const Verdict& verdict) const override;

  [[nodiscard]] const Grid& grid() const override { return *grid_; }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override { return fields_; }
  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override;

  /// The temperatures after the last step or read, aggregate by aggregate and plane by plane.
  [[nodiscard]] std::span<const double> aggregate_temperatures() const { return temperatures_; }
  /// The field's error indicators after the last read.
  [[nodiscard]] const ErrorIndicators& field_indicators() const { return indicators_; }
  /// An output's error indicators after the last read(), which gave that `value`.
  [[nodiscard]] ErrorIndicators output_indicators(std::size_t output, double value) const {
    return indicators_of(gauges_[output], value, gain_of(gauges_[output]));
  }

  /// Where the state holds the sum of its newest changes, and that of its lasting ones.
  [[nodiscard]] std::vector<std::size_t> change_slots() const {
    const auto first = initial_.size() - network_.size() - memory_.size();
    return {first + ChangeMemory::newest_slot, first + ChangeMemory::slow_slot};
  }

 private:
  NetworkStepper(const ArtifactReader& reader, const NetworkRecord& record);

  [[nodiscard]] double* travels() { return state_.data() + 2; }
  [[nodiscard]] double* sums() { return travels() + network_.lines.size(); }
  [[nodiscard]] double* changes() { return sums() + gauges_.size(); }
  [[nodiscard]] double* enthalpies() { return changes() + memory_.size(); }

  /// Evaluates the network at the inputs, and copies the caller's state.
  Verdict load_state(std::span<const double> state, std::span<const double> inputs);
  void start();
  Verdict check_temperatures();
  /// Loads the state, and finds its temperatures and error indicators.
  Verdict observe(std::span<const double> state, std::span<const double> inputs);
  /// Returns false if the step would need more stages than one call is allowed.
  [[nodiscard]] bool advance(double seconds);
  void find_powers(double seconds);
  void sum_energies(double seconds);
  [[nodiscard]] double stored_energy();
  [[nodiscard]] double value_of(std::size_t output);
  /// How much of the error of the temperatures reaches an output.
  [[nodiscard]] double gain_of(const NetworkGauge& gauge) const;
  [[nodiscard]] ErrorIndicators indicators_of(const NetworkGauge& gauge, double value,
                                              double gain) const;
  [[nodiscard]] double sd_of(const NetworkGauge& gauge, double value);

  Box box_;
  std::vector<Output> outputs_;
  std::shared_ptr<const Variables> variables_;
  HeatNetwork network_;
  NetworkKernel kernel_;
  std::shared_ptr<const NetworkNodes> nodes_;
  std::shared_ptr<const Grid> grid_;
  std::vector<NetworkGauge> gauges_;
  std::vector<FieldLayout> fields_{{"temperature"}};
  PolynomialArray positions_;  ///< Empty unless inputs move the nodes.
  double step_change_;         ///< The change of enthalpy that a step aims at, in kelvin.
  double coldest_tried_, hottest_tried_;
  ChangeMemory memory_;
  ErrorIndicators::Weights field_spread_;
  ErrorIndicators indicators_;
  std::size_t out_of_range_ =
      0;  ///< The first variable that is out of its range, or else their count.
  std::vector<double> initial_, state_, point_, temperatures_, powers_;
};

}  // namespace fieldcast
