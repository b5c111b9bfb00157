#pragma once

#include <filesystem>

#include "twin/retraining/services.hpp"

namespace fieldcast::app {

/// Runs a twin's campaigns as jobs of `store`. Empty paths mean the defaults of jobs::Jobs.
[[nodiscard]] twin::Trainer job_trainer(const std::filesystem::path& store,
                                        const std::filesystem::path& program = {});

}  // namespace fieldcast::app
