#pragma once

#include "core/model.hpp"
#include "updating/measurements/readings.hpp"
#include "updating/options.hpp"

namespace fieldcast::updating {

/// Calibrates a model's inputs against measured outputs. Returns the record that docs/updating.md
/// describes. Runs are requested in batches, so that the model can run them in parallel.
[[nodiscard]] Json calibrate(Model& model, std::span<const Input> inputs, const Readings& measured,
                             const Options& options, const Notify& notify);

}  // namespace fieldcast::updating
