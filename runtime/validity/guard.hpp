#pragma once

#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"

namespace fieldcast {

/// Wraps a model so that it refuses what lies outside its artifact's DesignDomain, and adds the
/// artifact's ErrorBudget to every answer.
[[nodiscard]] std::unique_ptr<Stepper> with_guard(std::unique_ptr<Stepper> model,
                                                  const Artifact& artifact);
[[nodiscard]] std::unique_ptr<FieldReader> with_guard(std::unique_ptr<FieldReader> reader,
                                                      const Artifact& artifact);

}  // namespace fieldcast
