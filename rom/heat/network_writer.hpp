#pragma once

#include "fem/heat/problem_factory.hpp"
#include "rom/heat/projection.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// Throws InputError if a shape input needs another mesh at these inputs.
[[nodiscard]] std::unique_ptr<fem::heat::Problem> pose_on_one_mesh(
    fem::heat::ProblemFactory& bench, const std::vector<double>& inputs);

/// Writes an artifact of the kind "stepping", which runtime/heat/network_stepper.hpp evaluates.
class NetworkWriter {
 public:
  /// The artifact then steps and gives its field, but has no outputs yet. `tried` is the range of
  /// the temperatures at which its error will be measured.
  NetworkWriter(fem::heat::ProblemFactory& bench, std::span<const Input> inputs,
                const VariableSurvey& survey, Partition partition, fem::heat::Range tried,
                double tolerance);

  /// The weight of each lump in each column's temperature. At first these are the lumps' shapes.
  [[nodiscard]] const Eigen::MatrixXd& readout() const { return readout_; }
  void set_readout(Eigen::MatrixXd readout);

  /// Fits the network again at many more points. Adds the study's outputs, as the readout gives
  /// them, and the nodes' positions.
  void complete();

  /// The network's array that follows the inputs least well, and its relative misfit.
  [[nodiscard]] const std::pair<std::string, double>& roughest() const { return roughest_; }

  Artifact artifact;

 private:
  void describe(fem::heat::Problem& nominal, fem::heat::Range tried, double tolerance);
  [[nodiscard]] Numbers outputs_at(const std::vector<double>& point);
  void fit_network(std::size_t least_samples);

  fem::heat::ProblemFactory& factory_;
  std::span<const Input> inputs_;
  const VariableSurvey& survey_;
  Projection projection_;
  Eigen::MatrixXd readout_;
  std::pair<std::string, double> roughest_;
};

}  // namespace fieldcast::rom
