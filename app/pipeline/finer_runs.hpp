#pragma once

#include "core/error.hpp"
#include "core/model.hpp"

namespace fieldcast::app {

/// An estimate from one mesh must be generous. Where that alone would leave an artifact
/// `uncertain`, this runs the same requests on finer meshes, which measure most of the error, and
/// puts what they show in the bands of the `results`. Meshes that would be too dear are not tried.
void confirm_bands(Model& model, std::span<const Request> requests, std::span<Result> results,
                   const Notify& notify);

}  // namespace fieldcast::app
