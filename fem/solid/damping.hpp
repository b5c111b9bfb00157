#pragma once

#include <array>
#include <optional>

#include "core/expression.hpp"
#include "core/section.hpp"
#include "fem/frequency_curve.hpp"

namespace fieldcast::fem {

/// Rayleigh damping: the damping matrix is `mass` × M + `stiffness` × K.
struct Damping {
  double mass = 0;
  double stiffness = 0;

  /// The share of critical damping in a mode of that angular frequency.
  [[nodiscard]] double ratio(double angular) const {
    return (mass / angular + stiffness * angular) / 2;
  }
};

/// The `damping` of a study's `[model]`, which is zero if it is left out.
class DampingLaw {
 public:
  DampingLaw(const Section& model, std::span<const Input> inputs);

  [[nodiscard]] Damping operator()(std::span<const double> inputs) const;
  /// The formulas of the mass and stiffness coefficients, in a study's expression syntax.
  [[nodiscard]] std::array<std::string, 2> formulas() const;

  [[nodiscard]] bool uses_input(std::size_t index) const;

  /// The damping ratio that a mode of this natural frequency has beside its Rayleigh damping.
  [[nodiscard]] double modal_ratio(std::span<const double> inputs, double hertz) const {
    return modal_ ? (*modal_)(inputs, hertz) : 0;
  }
  /// Structural damping: the imaginary part of the stiffness, over its real part.
  [[nodiscard]] double loss_factor(std::span<const double> inputs) const {
    return loss_factor_ ? (*loss_factor_)(inputs) : 0;
  }
  [[nodiscard]] bool is_modal() const { return modal_.has_value(); }
  /// Throws InputError if there is structural damping. `user` is what cannot take it.
  void require_viscous(std::string_view user) const {
    if (loss_factor_) require_rayleigh(user);
  }
  /// Throws InputError if there is modal or structural damping. `user` is what cannot take it.
  void require_rayleigh(std::string_view user) const;

 private:
  Expression mass_;
  Expression stiffness_;
  std::optional<Expression> ratio_;  ///< The damping ratio at both `low_` and `high_`.
  Expression low_;
  Expression high_;
  std::optional<FrequencyCurve> modal_;
  std::optional<Expression> loss_factor_;
};

}  // namespace fieldcast::fem
