#pragma once

#include "core/model.hpp"
#include "fem/solid/structure.hpp"

namespace fieldcast::fem {

/// One entry of a structural study's `[outputs]`. A model reads its own further keys from
/// `section`.
struct Quantity {
  enum class Kind {
    mass,
    frequency,
    displacement,
    stress,
    reaction,
    acceleration,
    velocity,
    load_factor,
    energy
  };
  static constexpr int magnitude = -1;
  static constexpr int min_principal = -2, mid_principal = -3, max_principal = -4;

  Output output;
  Section section;
  Kind kind = Kind::mass;
  int component = magnitude;
  /// Whether it is the member's counterpart of its kind: a rotation in place of a displacement, or
  /// a section force in place of a stress.
  bool of_section = false;
  std::optional<VectorExpression> at;  ///< The location, or the centre of a reaction moment.
  /// If set, a stress is read as the strain along it, and a reaction is across a plane normal to
  /// it.
  std::optional<VectorExpression> direction;
  std::optional<Selection> on;
  std::optional<Region> region;  ///< The cells that it is read in.
  std::optional<int> face;       ///< Of a shell or of its ply: 1 at the top, and -1 at the bottom.
  std::optional<int> ply;
  const Attachment* bolt = nullptr;  ///< If set, the reaction is this bolt's tension or shear.
  bool over_yield = false;           ///< Whether a stress is divided by the yield strength.

  [[nodiscard]] bool is_cut() const { return kind == Kind::reaction && direction; }
  [[nodiscard]] bool is_principal() const { return component < magnitude; }
  /// Its extreme is the value for which this is greatest.
  [[nodiscard]] double severity(double value) const {
    return component == max_principal   ? value
           : component == min_principal ? -value
                                        : std::abs(value);
  }
};

/// The greatest ratio of von Mises stress to yield strength in a structure.
[[nodiscard]] Quantity yield_ratio_of(const Structure& structure);

/// `structure` must outlive the result.
[[nodiscard]] std::vector<Quantity> read_quantities(const Analysis& analysis,
                                                    const Structure& structure,
                                                    std::initializer_list<Quantity::Kind> kinds);

/// What an input changes of a structure, and of the quantities that are read from it.
[[nodiscard]] Effects effects_of(std::size_t input, const Structure& structure,
                                 std::span<const Quantity> quantities);

[[nodiscard]] std::vector<Output> outputs_of(std::span<const Quantity> quantities);

/// One `component` of a displacement or a stress, or its norm or von Mises value.
[[nodiscard]] inline double part_of(const Point& displacement, int component) {
  return component == Quantity::magnitude ? displacement.norm() : displacement[component];
}
[[nodiscard]] inline double stress_part(const Stress& stress, int component) {
  if (component < Quantity::magnitude)
    return principal_stresses(stress)[Quantity::min_principal - component];
  return component == Quantity::magnitude ? von_mises(stress) : stress[component];
}

}  // namespace fieldcast::fem
