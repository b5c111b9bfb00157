#pragma once

#include "fem/heat/workbench.hpp"
#include "rom/heat/projection.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// Throws InputError if a shape input needs another mesh at these inputs.
[[nodiscard]] std::unique_ptr<fem::heat::Problem> pose_on_one_mesh(
    fem::heat::Workbench& bench, const std::vector<double>& inputs);

/// Writes an artifact of the kind "stepping", which runtime/network_stepper.hpp evaluates.
class NetworkWriter {
 public:
  /// The artifact then steps and gives its field, but has no outputs yet. `tried` is the range of
  /// the temperatures at which its error will be measured.
  NetworkWriter(fem::heat::Workbench& bench, std::span<const Input> inputs, Partition partition,
                fem::heat::Range tried, double tolerance);

  /// The weight of each lump in each column's temperature. At first these are the lumps' shapes.
  [[nodiscard]] const Eigen::MatrixXd& readout() const { return readout_; }
  void set_readout(Eigen::MatrixXd readout);

  /// Adds the study's outputs, as the readout gives them, and the nodes' positions.
  void add_outputs();

  Artifact artifact;

 private:
  void describe(fem::heat::Problem& nominal, double tolerance);
  [[nodiscard]] Numbers outputs_at(const std::vector<double>& point);
  void fit(const std::function<Numbers(const std::vector<double>&)>& numbers_at);

  fem::heat::Workbench& bench_;
  std::span<const Input> inputs_;
  Projection projection_;
  Eigen::MatrixXd readout_;
};

}  // namespace fieldcast::rom
