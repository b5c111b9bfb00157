#pragma once

#include "updating/measurements/measured_modes.hpp"
#include "updating/modes/modal_source.hpp"

namespace fieldcast::updating {

inline constexpr int unpaired = -1;

/// A measured mode, made ready to be compared.
struct Target {
  Target(const MeasuredMode& mode, const Options& options);

  const MeasuredMode* mode;
  double sd;     ///< The standard deviation of the logarithm of its frequency.
  Vector shape;  ///< Real, of unit length, and zero where not measured. May be empty.
  Vector seen;   ///< One for each sensor that measured it, else zero.
  int forced;    ///< The model's mode that it must be paired with, or `unpaired`.
};

/// The model's shape to compare with a target's: of unit length and the same sign, or zero if the
/// sensors do not see that mode. For repeated frequencies, it is the projection on their subspace.
[[nodiscard]] Vector counterpart(const Target& target, const ModelModes& model, int mode);

/// The modal assurance criterion of each target, in a row, with the counterpart of each of the
/// model's modes. NaN for a target with no shape.
[[nodiscard]] Matrix assurance(std::span<const Target> targets, const ModelModes& model);

struct Pairing {
  std::vector<int> modes;  ///< The model's mode for each target, or `unpaired`.
  /// Minus twice the logarithm of the pairing's probability, up to a constant.
  double cost = 0;
  int gaps = 0;  ///< The model's modes that an ordered pairing skips, apart from equal ones.
};

struct PairingRules {
  double spread = 0.1;  ///< The model's relative error of frequency.
  double min_mac = 0;
  bool keep_all = false;  ///< Whether no target may be called spurious.
};

/// The most probable pairing, given that a test may miss modes and may find spurious ones. With
/// shapes, modes may cross. Without any, they keep their order.
[[nodiscard]] Pairing pair_modes(std::span<const Target> targets, const ModelModes& model,
                                 const Matrix& macs, const PairingRules& rules);

/// Solves the linear assignment problem by the Hungarian method, and returns each row's column.
/// There must be no fewer columns than rows.
[[nodiscard]] std::vector<int> cheapest_assignment(const Matrix& costs);

}  // namespace fieldcast::updating
