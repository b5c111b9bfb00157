#pragma once

#include "app/cli/command.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::cli {

/// A command whose first argument names an artifact.
class ArtifactCommand : public Command {
 protected:
  /// ARTIFACT, then `own`, then --store and --json.
  [[nodiscard]] std::vector<Option> around(std::vector<Option> own);

  /// Loads the artifact, and warns if it is stale or has failed its quality gate.
  [[nodiscard]] Artifact load() const;

  std::string artifact_;
};

/// Why no answer of this artifact can be `ok`, or empty, for commands that use no Evaluator. With
/// `at_rest`, only the static part of the discretisation error counts.
[[nodiscard]] std::string doubt_about(const Artifact& artifact, bool at_rest = false);

}  // namespace fieldcast::cli
