#pragma once

#include "updating/inference/misfit.hpp"
#include "updating/modes/pairing.hpp"

namespace fieldcast::updating {

/// The differences between measured modes and the model's. First come the logarithms of the ratios
/// of their frequencies, then the differences of their shapes and their damping.
///
/// A mode with a shape is paired afresh at every point, and so is followed across others. A mode
/// without one keeps its rank.
class ModeMisfit final : public Misfit {
 public:
  /// Ignores the targets that `pairing` leaves unpaired. `model` holds the modes that it refers to.
  ModeMisfit(ModalSource& source, const Parameters& parameters, const Options& options,
             std::span<const Target> targets, const Pairing& pairing, const ModelModes& model,
             double spread);

  [[nodiscard]] std::vector<Vector> residuals(std::span<const Vector> points) override;
  [[nodiscard]] Matrix slopes(const Vector& point, const Vector& residuals) override;
  [[nodiscard]] bool cheap() const override { return source_.cheap(); }
  void sharpen(const Vector& point) override;

  [[nodiscard]] const std::vector<Target>& targets() const { return targets_; }
  /// The index of the model's mode that is paired with each of targets().
  [[nodiscard]] std::vector<int> follow(const ModelModes& model, double spread) const;
  /// Checks the modes at a point against the full model, to `share` times the smallest uncertainty.
  void confirm(const Vector& point, double share);

 private:
  [[nodiscard]] Vector residuals_of(const ModelModes& model, std::span<const int> modes) const;
  [[nodiscard]] bool fits_shape(const Target& target) const {
    return target.shape.size() > 0 && shape_weight_ > 0;
  }
  [[nodiscard]] bool fits_damping(const Target& target) const {
    return damped_ && target.mode->damping > 0;
  }

  ModalSource& source_;
  const Parameters& parameters_;
  std::vector<Target> targets_;
  double spread_;
  double shape_weight_;
  bool damped_;
};

}  // namespace fieldcast::updating
