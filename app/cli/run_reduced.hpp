#pragma once

#include "app/cli/command.hpp"
#include "app/pipeline/pipeline.hpp"

// The `run` command, for a study with a `[reduced]` table.
namespace fieldcast::cli {

[[nodiscard]] Exit outline_reduced(const app::Plan& plan, const app::RunOptions& options,
                                   bool json);

[[nodiscard]] Exit publish_reduced(const app::Plan& plan, const app::RunOptions& options,
                                   bool json);

}  // namespace fieldcast::cli
