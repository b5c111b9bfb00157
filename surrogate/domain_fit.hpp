#pragma once

#include "runtime/validity/domain.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// The part of the unit box that the points cover, if their inputs depend on one another. For
/// independent inputs, as in a space-filling design or a grid, that is the whole box.
[[nodiscard]] DataSupport find_support(const Samples& runs, std::uint64_t seed);

/// `runs` has the value 1 at each point where the model failed, and 0 elsewhere.
[[nodiscard]] FailureRegion find_failures(const Samples& runs, std::uint64_t seed);

}  // namespace fieldcast
