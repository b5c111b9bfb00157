#pragma once

#include "core/model.hpp"
#include "updating/measurements/readings.hpp"
#include "updating/options.hpp"

namespace fieldcast::updating {

/// Finds the inputs with which any model gives measured outputs. Returns the record that
/// docs/updating.md describes. The model gets its runs in batches, so it may share them out.
[[nodiscard]] Json calibrate(Model& model, std::span<const Input> inputs, const Readings& measured,
                             const Options& options, const Notify& notify);

}  // namespace fieldcast::updating
