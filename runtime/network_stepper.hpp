#pragma once

#include "runtime/domain.hpp"
#include "runtime/fields.hpp"
#include "runtime/network_kernel.hpp"
#include "runtime/network_outputs.hpp"
#include "runtime/stepper.hpp"

namespace fieldcast {

/// An artifact of the kind "stepping": a reduced heat model.
///
/// Its state holds the time, the length of step that it will try next, how far the bar has moved
/// through each line of coils, a sum for each output, and the lumps' enthalpies. At time zero the
/// temperatures are the study's initial ones, at whatever inputs are given then.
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

  /// As of the last step() or read of any kind, lump by lump and plane by plane.
  [[nodiscard]] std::span<const double> lump_temperatures() const { return temperatures_; }

 private:
  NetworkStepper(const ArtifactReader& reader, const Json& model);

  [[nodiscard]] double* travels() { return state_.data() + 2; }
  [[nodiscard]] double* sums() { return travels() + network_.lines.size(); }
  [[nodiscard]] double* enthalpies() { return sums() + gauges_.size(); }

  /// Moves the network to the inputs, and makes the state the present one.
  Verdict take_up(std::span<const double> state, std::span<const double> inputs);
  Verdict judge_temperatures();
  /// False if that takes more work than one call may.
  [[nodiscard]] bool advance(double seconds);
  void find_powers(double seconds);
  void sum_energies(double seconds);
  [[nodiscard]] double stored_energy();
  [[nodiscard]] double value_of(std::size_t output);

  Box box_;
  std::vector<Output> outputs_;
  HeatNetwork network_;
  NetworkKernel kernel_;
  std::shared_ptr<const NetworkNodes> nodes_;
  std::shared_ptr<const Grid> grid_;
  std::vector<NetworkGauge> gauges_;
  std::vector<FieldLayout> fields_{{"temperature"}};
  InputArray positions_;  ///< Empty unless inputs move the nodes.
  double step_change_;    ///< The change of enthalpy that a step aims at, in kelvin.
  double coldest_tried_, hottest_tried_;
  std::vector<double> initial_, state_, point_, temperatures_, powers_;
};

}  // namespace fieldcast
