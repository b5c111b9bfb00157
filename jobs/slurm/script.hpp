#pragma once

#include <span>
#include <string>
#include <vector>

#include "jobs/record.hpp"

namespace fieldcast::jobs::slurm {

/// The words, quoted for a shell and joined.
[[nodiscard]] std::string shell_words(std::span<const std::string> words);

/// The profile's resources, as lines that start with `marker`, such as "#SBATCH".
[[nodiscard]] std::string directives(const Profile& profile, std::string_view marker);

/// The first line of a script, then `header`, then the loading of the profile's modules.
[[nodiscard]] std::string script_start(const Profile& profile, const std::string& header);

[[nodiscard]] std::string batch_script(const Job& job);

/// The profile's value for --clusters. Empty for the local cluster.
[[nodiscard]] std::string stated_clusters(const Profile& profile);

/// How long before the wall limit a job stops.
[[nodiscard]] int warning_seconds(const Profile& profile);

/// The profile of a small job that only submits other jobs.
[[nodiscard]] Profile submitter_profile(Profile profile);

}  // namespace fieldcast::jobs::slurm
