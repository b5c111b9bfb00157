#pragma once

#include "fem/heat/problem_factory.hpp"
#include "rom/heat/projection.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// Throws InputError if a shape input needs another mesh at these inputs.
[[nodiscard]] std::unique_ptr<fem::heat::Problem> pose_on_one_mesh(
    fem::heat::ProblemFactory& factory, const std::vector<double>& inputs);

/// Writes an artifact of the kind "stepping", which runtime/heat/network_stepper.hpp evaluates.
class NetworkWriter {
 public:
  /// The artifact can then step and give its field, but has no outputs yet. `tried` is the range of
  /// temperatures over which its error will be measured.
  NetworkWriter(fem::heat::ProblemFactory& factory, std::span<const Input> inputs,
                const VariableSurvey& survey, Aggregation aggregation, fem::heat::Range tried,
                double tolerance);

  /// The map from aggregate temperatures to column temperatures; at first, the shape functions.
  [[nodiscard]] const Eigen::MatrixXd& readout() const { return readout_; }
  void set_readout(Eigen::MatrixXd readout);

  /// Refits the network at many more points, and adds the study's outputs and the node positions.
  void complete();

  /// The name and relative misfit of the array whose polynomial fit is worst.
  [[nodiscard]] const std::pair<std::string, double>& worst_fit() const { return worst_fit_; }

  Artifact artifact;

 private:
  void describe(fem::heat::Problem& nominal, fem::heat::Range tried, double tolerance);
  [[nodiscard]] NamedArrays outputs_at(const std::vector<double>& point);
  void fit_network(std::size_t least_samples);

  fem::heat::ProblemFactory& factory_;
  std::span<const Input> inputs_;
  const VariableSurvey& survey_;
  Projection projection_;
  Eigen::MatrixXd readout_;
  std::pair<std::string, double> worst_fit_;
};

}  // namespace fieldcast::rom
