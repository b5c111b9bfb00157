#pragma once

#include "fem/solid/quantities.hpp"
#include "runtime/modal/modal_system.hpp"

namespace fieldcast::rom {

/// The point outputs of a study, and the velocities and accelerations that `[reduced]` adds.
class ModalOutputs {
 public:
  ModalOutputs(std::span<const fem::Quantity> quantities, const Section& reduced);

  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }
  /// For each output, the quantity that it is a derivative of, and which derivative.
  [[nodiscard]] const std::vector<std::pair<fem::Quantity, int>>& sources() const {
    return sources_;
  }
  /// Notes that name the outputs which were left out.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// An output's direct feedthrough (ModalSensor::direct). `gravities` has a column for each load.
  [[nodiscard]] std::vector<double> direct(std::size_t output,
                                           const Eigen::Matrix3Xd& gravities) const;
  /// One for each output, from the `nodal` displacements of every shape.
  [[nodiscard]] std::vector<ModalSensor> sensors(const fem::Solid& solid, const fem::Vectors& nodal,
                                                 const Eigen::Matrix3Xd& gravities) const;

 private:
  void add_rates(const Setting& names, int derivative);

  std::vector<Output> outputs_;
  std::vector<std::pair<fem::Quantity, int>> sources_;
  std::vector<std::string> notes_;
};

}  // namespace fieldcast::rom
