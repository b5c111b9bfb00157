#pragma once

#include "app/service/router.hpp"
#include "app/service/settings.hpp"
#include "jobs/jobs.hpp"

// Each group of routes is a file. openapi.json describes all but the pages.
namespace fieldcast::service {

void add_job_routes(Router& router, const jobs::Jobs& jobs, const Settings& settings);
void add_artifact_routes(Router& router, const std::filesystem::path& store);
/// An empty `workspace` is `models` in the store.
void add_plant_routes(Router& router, const jobs::Jobs& jobs,
                      const std::filesystem::path& workspace);
void add_page_routes(Router& router);

}  // namespace fieldcast::service
