#pragma once

#include "core/error.hpp"
#include "core/model.hpp"

namespace fieldcast::app {

/// A single-mesh error estimate is conservative. Where it would make an artifact `uncertain`, this
/// reruns the requests on finer meshes and puts the measured error in the bands of `results`.
/// Meshes above a size limit are skipped.
void confirm_bands(Model& model, std::span<const Request> requests, std::span<Result> results,
                   const Notify& notify);

}  // namespace fieldcast::app
