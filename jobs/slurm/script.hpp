#pragma once

#include <span>
#include <string>
#include <vector>

#include "jobs/record.hpp"

namespace fieldcast::jobs::slurm {

/// The words as a shell reads them back.
[[nodiscard]] std::string shell_words(std::span<const std::string> words);

/// The profile's resources, as lines that start with `marker`, such as "#SBATCH".
[[nodiscard]] std::string directives(const Profile& profile, std::string_view marker);

/// The first line of a script, then `header`, then the loading of the profile's modules.
[[nodiscard]] std::string script_start(const Profile& profile, const std::string& header);

[[nodiscard]] std::string batch_script(const Job& job);

/// What the profile gives to --clusters; empty if it leaves the job on this one.
[[nodiscard]] std::string stated_clusters(const Profile& profile);

/// How long before the wall limit a job stops.
[[nodiscard]] int warning_seconds(const Profile& profile);

/// The profile of a small task that only submits others.
[[nodiscard]] Profile errand_profile(Profile profile);

}  // namespace fieldcast::jobs::slurm
