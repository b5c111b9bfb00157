#pragma once

#include "app/cli/command.hpp"
#include "app/pipeline/pipeline.hpp"

namespace fieldcast::cli {

/// Tells what `run` has published, whatever its kind, and why it failed its gate if it did.
[[nodiscard]] Exit report_outcome(const app::RunOutcome& outcome, bool json);

}  // namespace fieldcast::cli
