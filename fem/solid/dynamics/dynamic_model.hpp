#pragma once

#include "fem/solid/dynamics/transient.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {

/// The motion of a structure under loads that vary in time.
class DynamicModel : public StructuralModel {
 public:
  DynamicModel(const Analysis& analysis, MPI_Comm comm);

  [[nodiscard]] Transient::Settings settings(const Request& request) const;

  [[nodiscard]] Effects effects(std::size_t input) const override;

 private:
  [[nodiscard]] Result solve_alone(const Request& request) override;
  void check(const Solid& nominal) const override;
  /// Each refinement runs the whole motion again, so it stops sooner than for one solve.
  [[nodiscard]] int most_nodes() const override { return 20'000; }
  [[nodiscard]] std::vector<HistoryOutput> readings(std::span<const double> inputs) const;

  Expression duration_;
  double checkpoint_interval_;
  std::optional<Expression> time_step_;
  double tolerance_ = 3e-3;
  bool settled_ = false;
  bool prestress_ = false;
  std::vector<Timing> timings_;
  std::string identity_;
};

}  // namespace fieldcast::fem
