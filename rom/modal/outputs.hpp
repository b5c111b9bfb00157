#pragma once

#include "fem/solid/quantities.hpp"
#include "runtime/modal/modal_system.hpp"

namespace fieldcast::rom {

/// The outputs of a study that a modal model can give at any instant, and the rates of change that
/// `[reduced]` adds to them.
class ModalOutputs {
 public:
  ModalOutputs(std::span<const fem::Quantity> quantities, const Section& reduced);

  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }
  /// For each output, the quantity that it is a derivative of, and which derivative.
  [[nodiscard]] const std::vector<std::pair<fem::Quantity, int>>& sources() const {
    return sources_;
  }
  /// On the outputs that are left out.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// An output's ModalSensor::direct, where each load pattern comes with that column of
  /// `gravities`.
  [[nodiscard]] std::vector<double> direct(std::size_t output,
                                           const Eigen::Matrix3Xd& gravities) const;
  /// One for each output, from the `nodal` displacements of every shape.
  [[nodiscard]] std::vector<ModalSensor> sensors(const fem::Solid& solid, const fem::Vectors& nodal,
                                                 const Eigen::Matrix3Xd& gravities) const;

 private:
  void add_rates(const Setting& names, int derivative);

  std::vector<Output> outputs_;
  std::vector<std::pair<fem::Quantity, int>> sources_;  ///< Each with its derivative.
  std::vector<std::string> notes_;
};

}  // namespace fieldcast::rom
