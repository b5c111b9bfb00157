#pragma once

#include <span>
#include <string>

#include "runtime/artifact.hpp"

namespace fieldcast::report {

/// The report of an update, as one HTML page. `lineage` holds the manifests of the model's earlier
/// versions and, last, its own.
[[nodiscard]] std::string render_update(const Artifact& model, std::span<const Manifest> lineage);

}  // namespace fieldcast::report
