#pragma once

#include "app/cli/command.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::cli {

[[nodiscard]] Option artifact_argument(std::string& artifact);

/// Loads the artifact that the argument names, and warns if it is stale.
[[nodiscard]] Artifact load_for_use(const std::string& artifact,
                                    const std::filesystem::path& store);

/// For a command that answers without an Evaluator: why none of its answers may be `ok`, or empty.
/// An answer `at_rest` takes a structure's shape, and owes nothing to its frequencies.
[[nodiscard]] std::string doubt_about(const Artifact& artifact, bool at_rest = false);

}  // namespace fieldcast::cli
