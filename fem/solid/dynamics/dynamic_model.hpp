#pragma once

#include "fem/solid/dynamics/transient.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {

/// The motion of a structure under loads that vary in time.
class DynamicModel : public StructuralModel {
 public:
  DynamicModel(const Study& study, MPI_Comm comm);

  [[nodiscard]] Transient::Settings settings(const Request& request) const;

  [[nodiscard]] Effects effects(std::size_t input) const override;

 private:
  [[nodiscard]] Result solve_alone(const Request& request) override;
  void read_timing(const Section& section, std::span<const Input> inputs);
  [[nodiscard]] std::vector<HistoryOutput> readings(std::span<const double> inputs) const;

  Expression duration_;
  double checkpoint_interval_;
  std::optional<Expression> time_step_;
  double tolerance_ = 3e-3;
  bool settled_ = false;
  bool prestress_ = false;
  std::vector<std::pair<HistoryOutput::Statistic, std::optional<Expression>>> timings_;
  std::string identity_;
};

}  // namespace fieldcast::fem
