#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "jobs/record.hpp"

// A schedule's entry in the user's scrontab. `folder` is the schedule's. Other entries stay.
namespace fieldcast::jobs::slurm {

/// Schedules `script` in the scrontab. False if the site has no scrontab, or refuses the entry.
[[nodiscard]] bool add_cron_entry(const Schedule& schedule, const std::filesystem::path& folder,
                                  const std::filesystem::path& script);

/// When the entry is to run next. Nothing if SLURM does not say.
[[nodiscard]] std::optional<Time> next_cron_run(const std::filesystem::path& folder);

/// Whether the entry was removed, or was disabled as scancel does. False if SLURM does not say.
[[nodiscard]] bool cron_entry_has_ended(const std::filesystem::path& folder);

/// Removes the entry. False if that failed.
[[nodiscard]] bool remove_cron_entry(const std::filesystem::path& folder);

}  // namespace fieldcast::jobs::slurm
