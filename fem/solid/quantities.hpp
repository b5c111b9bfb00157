#pragma once

#include <functional>

#include "fem/mesh/paraview.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// One entry of a structural study's `[outputs]`. A model reads its own further keys from
/// `section`.
struct Quantity {
  enum class Kind { mass, frequency, displacement, stress, reaction };
  static constexpr int magnitude = -1;

  Output output;
  Section section;
  Kind kind = Kind::mass;
  int component = magnitude;
  std::optional<VectorExpression> at;  ///< For a reaction's moment, the point that it is about.
  std::optional<Selection> on;
};

[[nodiscard]] std::vector<Quantity> read_quantities(const Study& study, const Structure& structure,
                                                    std::initializer_list<Quantity::Kind> kinds);

[[nodiscard]] std::vector<Output> outputs_of(std::span<const Quantity> quantities);

/// Gives a quantity's value under nodal displacements. Collective.
using Gauge = std::function<double(const Vectors& displacements)>;

/// Throws InputError if the quantity's place is not on the solid. Both must outlive the result.
[[nodiscard]] Gauge make_gauge(const Quantity& quantity, const Solid& solid);

/// The displacement, stress and von Mises stress, for ParaView. Collective.
[[nodiscard]] std::vector<Field> fields_of(const Solid& solid, const Vectors& displacements);

}  // namespace fieldcast::fem
