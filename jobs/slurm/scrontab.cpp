#include "jobs/slurm/scrontab.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::jobs::slurm {
namespace {

std::optional<std::string> read_table() {
  const auto answer = ask({current_conf()}, {"scrontab", "-l"});
  if (answer.ok()) return answer.output;
  if ((answer.output + answer.complaint).find("no crontab") != std::string::npos) return "";
  return std::nullopt;
}

std::string cron_tag(const std::filesystem::path& folder) {
  return "fieldcast-schedule-" + digest(folder.string()).substr(0, 12);
}

/// Puts `entry` in place of the lines between the schedule's two marks, and checks that it took.
bool replace_entry(const std::filesystem::path& folder, const std::string& entry) {
  const auto before = read_table();
  if (!before) return false;
  const auto begin = fmt::format("# {} begins\n", cron_tag(folder));
  const auto end = fmt::format("# {} ends\n", cron_tag(folder));
  auto table = before->empty() || before->ends_with('\n') ? *before : *before + "\n";
  const auto from = table.find(begin);
  if (const auto to = table.find(end, from); to != std::string::npos)
    table.erase(from, to + end.size() - from);
  if (!entry.empty()) table += begin + entry + end;
  if (table == *before) return true;

  const auto file = folder / "scrontab.new";
  write_file(file, table);
  static_cast<void>(ask({current_conf()}, {"scrontab", table.empty() ? "-r" : file.string()}));
  remove(file);
  const auto after = read_table();
  return after && (entry.empty() ? after->find(begin) == std::string::npos
                                 : after->find(begin + entry) != std::string::npos);
}

}  // namespace

bool add_cron_entry(const Schedule& schedule, const std::filesystem::path& folder,
                    const std::filesystem::path& script) {
  const auto options = directives(submitter_profile(schedule.work.profile), "#SCRON");
  // scrontab reads by lines and takes quotes for text, and newer ones expand $NAME themselves.
  if (script.string().find_first_of("\n$") != std::string::npos ||
      options.find_first_of("\"$") != std::string::npos)
    return false;
  return replace_entry(
      folder,
      fmt::format("{}#SCRON --job-name={}\n#SCRON --output=/dev/null\n{} {}\n", options,
                  cron_tag(folder), schedule.calendar, shell_words(std::array{script.string()})));
}

std::optional<Time> next_cron_run(const std::filesystem::path& folder) {
  const auto answer = ask({current_conf()}, {"squeue", "--noheader", "--states=pending",
                                             "--name=" + cron_tag(folder), "--format=%S"});
  std::tm local{.tm_isdst = -1};
  if (strptime(answer.output.c_str(), "%Y-%m-%dT%H:%M:%S", &local) == nullptr) return std::nullopt;
  return std::mktime(&local);
}

bool cron_entry_has_ended(const std::filesystem::path& folder) {
  const auto table = read_table();
  if (!table) return false;
  const auto from = table->find(cron_tag(folder));
  const auto to = table->rfind(cron_tag(folder));
  // SLURM comments out the lines of an entry whose job was cancelled.
  return from == to || table->find("#DISABLED", from) < to;
}

bool remove_cron_entry(const std::filesystem::path& folder) { return replace_entry(folder, ""); }

}  // namespace fieldcast::jobs::slurm
