#pragma once

#include "core/json.hpp"
#include "updating/measurements/measured_modes.hpp"
#include "updating/modes/modal_source.hpp"

namespace fieldcast::updating {

/// How many modes a source should start with.
[[nodiscard]] int first_mode_count(const MeasuredModes& measured);

/// Finds the parameters with which a model has the measured modes. Returns the record that
/// docs/updating.md describes. Throws InputError if the modes cannot be that model's.
[[nodiscard]] Json update_from_modes(ModalSource& source, const Parameters& parameters,
                                     const MeasuredModes& measured, const Options& options,
                                     const Notify& notify);

}  // namespace fieldcast::updating
