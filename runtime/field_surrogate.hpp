#pragma once

#include "runtime/fields.hpp"

namespace fieldcast {

/// The fields of a surrogate. Each is a mean plus modes, whose amplitudes another surrogate
/// predicts. The manifest's "fields" lists them. Field i has the arrays "fields/i/mean", "modes"
/// and "residual", the variance that the modes leave out.
[[nodiscard]] std::unique_ptr<FieldReader> make_field_surrogate(const Artifact& artifact);

/// Puts the surrogate of a field's amplitudes into the artifact.
void add_amplitudes(Artifact& artifact, std::size_t field, Artifact amplitudes);

}  // namespace fieldcast
