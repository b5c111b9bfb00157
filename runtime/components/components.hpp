#pragma once

#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

struct Artifact;

/// What one state of a component adds to an assembly, on the component's coordinates.
struct Variant {
  std::string name;
  double prior = 1;               ///< How likely it is beforehand, beside the other variants.
  std::vector<double> stiffness;  ///< A packed triangle, like the mass.
  std::vector<double> mass;
  std::vector<double> load;
  std::vector<double> rows;  ///< Of all the library's gauges.
};

struct Component {
  std::string name;
  std::vector<std::size_t> coordinates;  ///< Of the assembly, ascending.
  std::vector<Variant> variants;         ///< The first is pristine.
};

/// The parts of a structure, each reduced by Craig and Bampton's method in each of its states.
struct ComponentLibrary {
  std::vector<Component> components;
  Component joints;  ///< What the interfaces add, whichever variants they join.
  std::size_t size = 0;

  /// The lowest frequencies, ascending, and then the gauges under the load.
  std::vector<Output> outputs;
  std::size_t modes = 0;
  /// For each output, its rows: none for a frequency, and several for a length.
  std::vector<std::size_t> row_counts;
  std::vector<double> errors;  ///< For each output, the greatest measured, in its own unit.
  std::vector<double> relative_errors;  ///< The same over the output's size. Zero in format 1.
  std::size_t rigid = 0;                ///< Motions that nothing resists.
  double shift = 0;  ///< This much mass is added to a free structure's stiffness.

  /// One for each component: the number of its variant, from zero.
  [[nodiscard]] std::vector<Input> inputs() const;
  [[nodiscard]] std::size_t rows() const;
};

[[nodiscard]] Artifact to_artifact(const ComponentLibrary& library);

/// Throws InputError if the artifact is damaged or holds another kind of model.
[[nodiscard]] ComponentLibrary read_component_library(const Artifact& artifact);

}  // namespace fieldcast
