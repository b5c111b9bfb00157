#pragma once

#include "app/pipeline/plan.hpp"

// Derived studies, whose full models give the reference values for auditing a reduced model.
namespace fieldcast::app {

/// The study with a last input added: the duration of the run, at whose end every output is read.
/// Its nominal value of zero keeps the study's own times, so that adaptive meshing gives the same
/// mesh. A structure starts undeflected, with a time step that is a fraction of `period`, or of the
/// duration if `period` is zero.
[[nodiscard]] Plan held_study(const Plan& plan, double period);

/// The static equilibrium of a dynamic model under its loads.
[[nodiscard]] Plan resting_study(const Plan& plan);

/// Assemblies of a component library with variants in alternate components, so that each variant
/// appears beside pristine neighbours in one of them.
[[nodiscard]] std::vector<Plan> varied_studies(const Plan& plan);

/// The unloaded structure, with these outputs for its frequencies, from the lowest up.
[[nodiscard]] Plan frequency_study(const Plan& plan, std::span<const std::string> names);

}  // namespace fieldcast::app
