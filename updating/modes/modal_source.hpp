#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

/// A model's lowest elastic modes, as the sensors would see them.
struct ModelModes {
  Vector frequencies;  ///< Ascending, in Hz.
  Vector damping;      ///< Empty if the model has none.
  Matrix shapes;       ///< A row for each sensor, and a column of unit modal mass for each mode.
};

/// A model that gives its modes quickly, perhaps approximately, at any inputs.
class ModalSource {
 public:
  using Inputs = std::vector<double>;
  virtual ~ModalSource() = default;

  /// Throws InputError or WorkError if the modes cannot be computed at these inputs.
  [[nodiscard]] virtual ModelModes modes(const Inputs& inputs) = 0;

  /// The modes at inputs + stretch × (other - inputs), to first order.
  struct Nearby {
    ModelModes modes;
    double stretch = 1;
  };
  [[nodiscard]] virtual std::vector<Nearby> nearby(const Inputs& inputs,
                                                   std::span<const Inputs> others) = 0;

  /// Refines the model until its lowest `count` frequencies at `inputs` match the full model's, to
  /// a relative `tolerance`.
  virtual void confirm(const Inputs& inputs, int count, double tolerance) = 0;
  /// Computes `count` modes from now on, or as many as there are.
  virtual void extend(int count) = 0;

  /// For each mode, the logarithm of its frequency over that on another level of the mesh, if there
  /// is one.
  [[nodiscard]] virtual std::optional<Vector> mesh_differences(const Inputs& inputs, int level) = 0;

  [[nodiscard]] virtual std::int64_t unknowns() const = 0;
  /// Whether hundreds of points cost less than a run of the full model.
  [[nodiscard]] virtual bool cheap() const = 0;
};

}  // namespace fieldcast::updating
