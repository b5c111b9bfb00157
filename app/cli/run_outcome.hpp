#pragma once

#include "app/cli/command.hpp"
#include "app/pipeline/pipeline.hpp"

namespace fieldcast::cli {

/// Prints what `run` has published, and why it failed its quality gate if it did.
[[nodiscard]] Exit report_outcome(const app::RunOutcome& outcome, bool json);

}  // namespace fieldcast::cli
