#pragma once

#include <functional>

#include "fem/mesh/paraview.hpp"
#include "fem/solid/stress.hpp"

namespace fieldcast::fem {

/// One entry of a structural study's `[outputs]`. A model reads its own further keys from
/// `section`.
struct Quantity {
  enum class Kind { mass, frequency, displacement, stress, reaction, acceleration };
  static constexpr int magnitude = -1;

  Output output;
  Section section;
  Kind kind = Kind::mass;
  int component = magnitude;
  std::optional<VectorExpression> at;  ///< The location, or the centre of a reaction moment.
  std::optional<VectorExpression>
      direction;  ///< If set, the stress is read as the strain along it.
  std::optional<Selection> on;
};

[[nodiscard]] std::vector<Quantity> read_quantities(const Study& study, const Structure& structure,
                                                    std::initializer_list<Quantity::Kind> kinds);

/// What an input changes of a structure, and of the quantities that are read from it.
[[nodiscard]] Effects effects_of(std::size_t input, const Structure& structure,
                                 std::span<const Quantity> quantities);

[[nodiscard]] std::vector<Output> outputs_of(std::span<const Quantity> quantities);

/// One `component` of a displacement or a stress, or its norm or von Mises value.
[[nodiscard]] double part_of(const Point& displacement, int component);
[[nodiscard]] double stress_part(const Stress& stress, int component);

/// A displacement or stress at every node. Collective.
[[nodiscard]] Eigen::VectorXd nodal_values(const Quantity& quantity, const Solid& solid,
                                           const Vectors& displacements);

/// The weights that turn stress components into a strain gauge's elastic (not thermal) strain.
[[nodiscard]] Stress strain_weights_of(const Quantity& quantity, const Solid& solid,
                                       const Location& location);

/// The virtual displacement on which the work of the support forces equals the reaction.
[[nodiscard]] Vectors reaction_motion(const Quantity& quantity, const Solid& solid);

/// Gives a quantity's value under nodal displacements, or an acceleration's under nodal
/// accelerations. Collective.
using OutputReader = std::function<double(const Vectors& displacements)>;

/// A frequency's gauge is empty. Throws InputError if a quantity's place is not on the solid. The
/// arguments must outlive the result.
[[nodiscard]] std::vector<OutputReader> make_gauges(std::span<const Quantity> quantities,
                                                    const Solid& solid);

/// The displacement, stress and von Mises stress, for ParaView. Collective.
[[nodiscard]] std::vector<Field> fields_of(const Solid& solid, const Vectors& displacements);

/// The nodal positions followed by fields_of(), as a Result stores them. Collective.
[[nodiscard]] std::vector<Field> placed_fields_of(const Solid& solid, const Vectors& displacements);

}  // namespace fieldcast::fem
