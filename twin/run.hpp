#pragma once

#include <string>

#include "core/json.hpp"
#include "twin/retraining/services.hpp"
#include "twin/simulator.hpp"

// The run contract: one call for every model and every run mode. docs/twin.md describes the keys of
// a request and of a result.
namespace fieldcast::twin {

/// The newest layout of a provenance record that this release reads.
inline constexpr int provenance_format = 1;

/// Opens the model that the request names, and runs it. The result ends with its "provenance".
[[nodiscard]] Json run(const Json& request, const Services& services = {});

/// Like run(), for a model that is open already. `recorded` is the provenance of a run whose
/// timing this one is to follow.
[[nodiscard]] Json run(const Simulator& model, const Json& request, const Services& services = {},
                       const Json* recorded = nullptr);

/// Runs again what a provenance record, or a result that holds one, describes. Gives "matched",
/// the "differences" in words, and the new "result". `model` replaces a file that has moved.
[[nodiscard]] Json reproduce(const Json& record, const Services& services = {},
                             const std::string& model = "");

}  // namespace fieldcast::twin
