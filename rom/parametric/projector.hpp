#pragma once

#include "fem/solid/damping.hpp"
#include "rom/structural_study.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast::rom {

/// A structure's operators at one point, projected on the elastic vectors. See ProjectionLayout.
struct Projected {
  double own_mass = 0;
  fem::Damping damping;
  Eigen::MatrixXd stiffness;
  Eigen::MatrixXd mass;
  Eigen::MatrixXd loads;
  Eigen::MatrixXd rows;
  Eigen::VectorXd offsets;
  Eigen::MatrixXd rigid_coupling;
  Eigen::MatrixXd rigid_mass;

  /// Partitions reduced matrices whose first `rigid` vectors are rigid-body motions.
  [[nodiscard]] static Projected of(const Eigen::MatrixXd& stiffness, const Eigen::MatrixXd& mass,
                                    int rigid);
  /// Changes the basis to the vectors whose coordinates are the columns of `mixture`.
  [[nodiscard]] Projected on(const Eigen::MatrixXd& mixture) const;
  /// The entries for the first `size` vectors, in the order of ProjectionLayout.
  [[nodiscard]] Eigen::VectorXd packed(std::size_t size) const;
};

/// Reads the outputs of a parametric study, and projects its structure on a growing subspace. All
/// calls are collective.
class Projector {
 public:
  Projector(const Study& study, MPI_Comm comm);

  [[nodiscard]] fem::StructuralModel& full_model() const { return *full_; }
  /// What is known of the model before solving. Modes are numbered at the nominal inputs.
  [[nodiscard]] const ParametricModel& outline() const { return outline_; }
  /// One for each output.
  [[nodiscard]] const std::vector<fem::Quantity>& gauges() const { return gauges_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Whether a dynamic model starts in equilibrium.
  [[nodiscard]] bool settled() const { return settled_; }

  /// Makes the subspace, with that many modes. To be called before any of the following.
  fem::ReducedBasis& start(int modes);
  [[nodiscard]] fem::ReducedBasis& subspace() { return *subspace_; }
  [[nodiscard]] const fem::ReducedBasis& subspace() const { return *subspace_; }
  /// Whether the matrices are not affine, as under prestress or for a reshaped free body.
  [[nodiscard]] bool nonaffine() const { return prestress_ || outline_.condensed; }

  /// The solid at a point, unassembled, and valid until the next call. Throws OtherUnknowns.
  [[nodiscard]] const fem::Solid& plain_solid_at(std::span<const double> point);

  /// This rank's share of each load.
  [[nodiscard]] fem::Vectors loads(std::span<const double> point);
  /// The largest value of each output's quantity over the body, under the displacements `share`.
  [[nodiscard]] std::vector<double> peak_values(std::span<const double> point,
                                                const fem::Vectors& share);

  /// Both project on the elastic vectors; matrices() gives only the stiffness and mass.
  [[nodiscard]] Projected matrices(std::span<const double> point);
  [[nodiscard]] Projected project(std::span<const double> point);

 private:
  void read_dynamic_model();
  void add_reading(const Output& output, const fem::Quantity& quantity, int derivative);
  [[nodiscard]] const fem::Solid& solid_at(std::span<const double> point);

  Study study_;
  std::unique_ptr<fem::StructuralModel> full_;
  MPI_Comm comm_;
  ParametricModel outline_;
  std::vector<fem::Quantity> gauges_;
  std::vector<std::string> notes_;
  bool prestress_ = false;
  bool settled_ = false;
  std::optional<fem::ReducedBasis> subspace_;
  std::shared_ptr<const fem::Solid> solid_;
};

}  // namespace fieldcast::rom
