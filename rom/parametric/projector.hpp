#pragma once

#include "fem/solid/damping.hpp"
#include "rom/structural_study.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast::rom {

/// A structure at one point, on a basis without rigid motions. ProjectionLayout names the parts.
struct Projected {
  double own_mass = 0;
  fem::Damping damping;
  Eigen::MatrixXd stiffness;
  Eigen::MatrixXd mass;
  Eigen::MatrixXd loads;
  Eigen::MatrixXd rows;
  Eigen::VectorXd offsets;
  Eigen::MatrixXd recoil;
  Eigen::MatrixXd rigid_mass;

  /// Only the matrices, from those between vectors of which the first are `rigid` motions.
  [[nodiscard]] static Projected of(const Eigen::MatrixXd& stiffness, const Eigen::MatrixXd& mass,
                                    int rigid);
  /// On the vectors whose coordinates are the columns of `mixture`.
  [[nodiscard]] Projected on(const Eigen::MatrixXd& mixture) const;
  /// The numbers of its first `size` vectors.
  [[nodiscard]] Eigen::VectorXd packed(std::size_t size) const;
};

/// Reads what a parametric model of a study is to give, and projects the study's structure on a
/// growing subspace. All calls are collective.
class Projector {
 public:
  Projector(const Study& study, MPI_Comm comm);

  [[nodiscard]] fem::StructuralModel& full_model() const { return *full_; }
  /// A model with all that is known before solving. Its outputs' modes are ranks at the nominal
  /// inputs.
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
  /// Whether the matrices have no terms: under prestress, or where the inputs reshape a free body.
  [[nodiscard]] bool whole() const { return prestress_ || outline_.condensed; }

  /// Without its matrices. It lasts until the next call. Throws OtherUnknowns.
  [[nodiscard]] const fem::Solid& plain_solid_at(std::span<const double> point);

  /// This rank's share of each load.
  [[nodiscard]] fem::Vectors loads(std::span<const double> point);
  /// For each output, the greatest value that its quantity has anywhere under those displacements.
  [[nodiscard]] std::vector<double> reaches(std::span<const double> point,
                                            const fem::Vectors& share);

  /// On the subspace's elastic vectors: only the stiffness and mass, or all.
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
