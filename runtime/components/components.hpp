#pragma once

#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

struct Artifact;

/// What one state of a component adds to an assembly, on the component's coordinates.
struct Variant {
  std::string name;
  double prior = 1;               ///< Its prior probability, relative to the other variants.
  std::vector<double> stiffness;  ///< A packed triangle, like the mass.
  std::vector<double> mass;
  std::vector<double> load;
  std::vector<double> rows;  ///< What each row of the library's gauges reads in each coordinate.
};

struct Component {
  std::string name;
  std::vector<std::size_t> coordinates;  ///< Indices in the assembly, ascending.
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
  /// Each output's number of rows: none for a frequency, and several for a magnitude.
  std::vector<std::size_t> row_counts;
  std::vector<double> errors;           ///< Each output's greatest measured error, in its own unit.
  std::vector<double> relative_errors;  ///< Those errors as relative ones. Zero in format 1.
  std::size_t rigid = 0;                ///< The number of rigid-body modes.
  double shift = 0;  ///< The spectral shift of a free structure, whose stiffness is K + shift M.

  /// One for each component: the number of its variant, from zero.
  [[nodiscard]] std::vector<Input> inputs() const;
  [[nodiscard]] std::size_t rows() const;
};

[[nodiscard]] Artifact to_artifact(const ComponentLibrary& library);

/// Throws InputError if the artifact is damaged or holds another kind of model.
[[nodiscard]] ComponentLibrary read_component_library(const Artifact& artifact);

}  // namespace fieldcast
