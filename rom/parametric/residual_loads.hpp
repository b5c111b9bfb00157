#pragma once

#include "fem/algebra/basis.hpp"
#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// The offline stage of the residual error bound (ResidualForm) of an affine, restrained structure.
/// All calls are collective.
class ResidualLoads {
 public:
  /// The arguments must outlive this.
  ResidualLoads(Projector& projector, ParametricModel& model);

  /// This rank's share of the terms of the loads and of the gauges' adjoint loads. The bound is
  /// sharp only if the basis holds the deflections under them.
  [[nodiscard]] fem::Vectors sources() const;

  /// Extends the model's form to the first `size` vectors of `basis`.
  void extend(const Eigen::MatrixXd& basis, std::size_t size);

 private:
  struct Pending {
    ResidualForm::Load load;
    Eigen::VectorXd forces;
  };
  void add_moduli();
  void add_sources();
  void enter_pending();

  Projector& projector_;
  ParametricModel& model_;
  fem::System& system_;
  std::vector<Pending> pending_;
  fem::Basis deflections_;  ///< Spans the Riesz representers of the loads entered so far.
  std::size_t size_ = 0;
};

}  // namespace fieldcast::rom
