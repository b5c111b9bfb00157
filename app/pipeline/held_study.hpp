#pragma once

#include "app/pipeline/plan.hpp"

// Studies whose full model gives what a reduced model of another study gives.
namespace fieldcast::app {

/// With one more input, the last: the seconds that a run lasts, at the end of which every output is
/// read. Its nominal value of zero stands for the study's own times, so that a mesh which is
/// refined for the outputs stays the same. A structure starts undeflected, and steps by a share of
/// its first `period`, or of the run if that is zero.
[[nodiscard]] Plan held_study(const Plan& plan, double period);

/// A dynamic model's structure at rest under its loads.
[[nodiscard]] Plan resting_study(const Plan& plan);

/// A library's structure with variants in every other component, so that each variant stands
/// beside pristine neighbours in one of these studies.
[[nodiscard]] std::vector<Plan> varied_studies(const Plan& plan);

/// The unloaded structure, with these outputs for its frequencies, from the lowest up.
[[nodiscard]] Plan frequency_study(const Plan& plan, std::span<const std::string> names);

}  // namespace fieldcast::app
