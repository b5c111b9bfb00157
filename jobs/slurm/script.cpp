#include "jobs/slurm/script.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/shell.hpp"
#include "jobs/backend.hpp"

namespace fieldcast::jobs::slurm {

std::string shell_words(std::span<const std::string> words) {
  std::string line;
  for (const auto& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string directives(const Profile& profile, std::string_view marker) {
  std::string lines;
  const auto add = [&](std::string_view option, const auto& value) {
    lines += fmt::format("{} {}={}\n", marker, option, value);
  };
  const auto add_text = [&](std::string_view option, const std::string& value) {
    const bool is_plain = value.find_first_of(" #'") == std::string::npos;
    if (!value.empty()) add(option, is_plain ? value : '"' + value + '"');
  };
  add_text("--partition", profile.partition);
  add_text("--account", profile.account);
  add_text("--qos", profile.qos);
  add("--nodes", profile.nodes);
  add("--ntasks-per-node", profile.ranks() / profile.nodes);
  add("--time", profile.minutes);
  if (profile.megabytes > 0) add("--mem", fmt::format("{}M", profile.megabytes));
  for (const auto& option : profile.sbatch) {
    if (const auto equals = option.find('='); equals != std::string::npos)
      add_text(option.substr(0, equals), option.substr(equals + 1));
    else
      lines += fmt::format("{} {}\n", marker, option);
  }
  return lines;
}

std::string script_start(const Profile& profile, const std::string& header) {
  if (profile.modules.empty()) return "#!/bin/bash\n" + header;
  // Only a login shell is sure to have `module`.
  return fmt::format("#!/bin/bash -l\n{}module load {} || exit\n", header,
                     shell_words(profile.modules));
}

std::string batch_script(const Job& job) {
  const auto& profile = job.profile();
  const auto header = fmt::format(
      "#SBATCH --requeue\n#SBATCH --export=ALL\n#SBATCH --open-mode=append\n"
      "#SBATCH --signal=B:USR1@{}\n{}\n"
      "trap '' USR1  # It would kill the shell. fieldcast takes it over.\n",
      warning_seconds(profile), directives(profile, "#SBATCH"));
  return fmt::format("{}exec {} --handover \"$1\"\n", script_start(profile, header),
                     shell_words(runner_command(job)));
}

std::string stated_clusters(const Profile& profile) {
  std::string clusters;
  for (const auto& option : profile.sbatch)
    if (option.starts_with("--clusters=") || option.starts_with("--cluster="))
      clusters = option.substr(option.find('=') + 1);
  return clusters;
}

int warning_seconds(const Profile& profile) {
  return profile.warning_seconds > 0 ? profile.warning_seconds
                                     : std::min(300, profile.minutes * 15);
}

Profile submitter_profile(Profile profile) {
  profile.nodes = profile.ranks_per_node = profile.ranks_per_point = 1;
  profile.megabytes = std::min(profile.megabytes, 1024);
  profile.minutes = std::min(profile.minutes, 15);
  profile.warning_seconds = 0;
  return profile;
}

}  // namespace fieldcast::jobs::slurm
