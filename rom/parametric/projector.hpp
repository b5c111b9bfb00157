#pragma once

#include "fem/solid/damping.hpp"
#include "rom/structural_study.hpp"
#include "runtime/parametric.hpp"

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

  /// On the vectors whose coordinates are the columns of `mixture`.
  [[nodiscard]] Projected on(const Eigen::MatrixXd& mixture) const;
  /// The numbers of its first `size` vectors.
  [[nodiscard]] Eigen::VectorXd packed(std::size_t size) const;
};

/// Reads what a parametric model of a study is to give, and projects the study's structure on a
/// growing subspace. Points leave out the inputs that only scale a dynamic model's loads. All calls
/// are collective.
class Projector {
 public:
  Projector(const Study& study, MPI_Comm comm);

  [[nodiscard]] fem::StructuralModel& full_model() const { return *full_; }
  /// A model with all that is known before solving. Its outputs' modes are ranks at the nominal
  /// inputs.
  [[nodiscard]] const ParametricModel& outline() const { return outline_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Whether a dynamic model starts in equilibrium.
  [[nodiscard]] bool settled() const { return settled_; }

  /// Makes the subspace, with that many modes. To be called before any of the following.
  fem::Subspace& start(int modes);
  [[nodiscard]] std::vector<double> inputs_at(std::span<const double> point) const;

  /// This rank's share of each load.
  [[nodiscard]] fem::Vectors loads(std::span<const double> point);
  /// For each output, the greatest value that its quantity has anywhere under those displacements.
  [[nodiscard]] std::vector<double> reaches(std::span<const double> point,
                                            const fem::Vectors& share);

  /// `mixture` has a row for each of the subspace's elastic vectors.
  [[nodiscard]] Projected project(std::span<const double> point, const Eigen::MatrixXd& mixture);

 private:
  void read_dynamic_model();
  void add_reading(const Output& output, const fem::Quantity& quantity, int derivative);
  [[nodiscard]] const fem::Solid& solid_at(std::span<const double> point);

  Study study_;
  std::unique_ptr<fem::StructuralModel> full_;
  MPI_Comm comm_;
  ParametricModel outline_;
  std::vector<fem::Quantity> gauges_;  ///< One for each output.
  std::vector<std::string> notes_;
  bool prestress_ = false;
  bool settled_ = false;
  std::optional<fem::Subspace> subspace_;
  std::shared_ptr<const fem::Solid> solid_;
};

}  // namespace fieldcast::rom
