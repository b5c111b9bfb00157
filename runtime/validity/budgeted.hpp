#pragma once

#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"

namespace fieldcast {

/// The same model, with answers that its artifact's ErrorBudget has completed.
[[nodiscard]] std::unique_ptr<Stepper> with_error_budget(std::unique_ptr<Stepper> model,
                                                         const Artifact& artifact);

/// The same fields, with the verdicts of that budget.
[[nodiscard]] std::unique_ptr<FieldReader> with_error_budget(std::unique_ptr<FieldReader> reader,
                                                             const Artifact& artifact);

}  // namespace fieldcast
