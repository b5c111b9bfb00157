#pragma once

#include "runtime/fields.hpp"

namespace fieldcast {

/// The shape of each frequency output of a parametric model, or else its displacement.
[[nodiscard]] std::unique_ptr<FieldReader> make_parametric_fields(const Artifact& artifact);

}  // namespace fieldcast
