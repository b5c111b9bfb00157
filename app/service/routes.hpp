#pragma once

#include "app/service/router.hpp"
#include "app/service/settings.hpp"
#include "jobs/jobs.hpp"

// Each group of routes is a file. openapi.json describes them all.
namespace fieldcast::service {

void add_job_routes(Router& router, const jobs::Jobs& jobs, const Settings& settings);
void add_artifact_routes(Router& router, const std::filesystem::path& store);

/// An artifact's bytes, with their SHA-256 as the ETag.
[[nodiscard]] Reply artifact_reply(const std::filesystem::path& file);

}  // namespace fieldcast::service
