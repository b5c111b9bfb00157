#pragma once

#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"
#include "runtime/validity/constraint.hpp"

// A reduced model is built on the box of its inputs' ranges. Its study may rule out parts of that
// box, with constraints and whole-number inputs, and there it must refuse as a surrogate does.
namespace fieldcast {

/// Notes in a reduced model's artifact what its study rules out.
void record_design_domain(Artifact& artifact, std::span<const Input> study_inputs,
                          std::span<const Constraint> constraints);

/// The same model, which refuses what is noted so. Throws InputError or Json::exception for damage.
[[nodiscard]] std::unique_ptr<Stepper> within_design_domain(std::unique_ptr<Stepper> model,
                                                            const Artifact& artifact);
[[nodiscard]] std::unique_ptr<FieldReader> within_design_domain(std::unique_ptr<FieldReader> reader,
                                                                const Artifact& artifact);

}  // namespace fieldcast
