#pragma once

#include "app/pipeline/plan.hpp"
#include "core/model.hpp"

namespace fieldcast::app {

/// The program's version, the study's file and digest, and the version of its field model.
[[nodiscard]] Json study_provenance(const Plan& plan);

/// Where a model's results come from: the program's version, the study's digest, the model's own
/// provenance and settings, and the reference point. Its "model_digest" covers all that decides a
/// result beside the request, and nothing else.
[[nodiscard]] Json model_provenance(const Plan& plan, const Model& model);

/// The study's `[model]`, less what has no bearing on a result.
[[nodiscard]] Json model_settings(const Plan& plan);

/// The study's system, and the units of its inputs, which decide what its numbers mean.
[[nodiscard]] Json unit_settings(const Plan& plan);

/// Reports the size and mass of a model's body, if it has one.
void show_body(const Plan& plan, const Json& model_provenance, const Notify& notify);

/// An object of the inputs' names and these values.
[[nodiscard]] Json named_values(std::span<const Input> inputs, std::span<const double> values);

}  // namespace fieldcast::app
