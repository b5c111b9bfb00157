#include "jobs/slurm/client.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "jobs/backend.hpp"

namespace fieldcast::jobs::slurm {
namespace {

constexpr double seconds_to_answer = 60;

/// How SLURM words a controller that is down, busy or changing over.
constexpr std::array signs_of_silence{"Unable to contact",    "timed out",
                                      "Zero Bytes",           "Connection re",
                                      "Communication",        "temporarily",
                                      "Transport endpoint",   "standby mode",
                                      "Unexpected message",   "talking to the database",
                                      "persistent connection"};

Environment command_environment(const std::string& conf) {
  auto environment = job_environment();
  std::erase_if(environment, [](const auto& variable) {
    const auto& name = variable.first;
    if (name == "SLURM_CONF_SERVER" || name == "SLURM_JWT") return false;
    return std::ranges::any_of(
        std::array{"SLURM_", "SLURMD_", "SBATCH_", "SRUN_", "SQUEUE_", "SCANCEL_", "SACCT_"},
        [&](const char* prefix) { return name.starts_with(prefix); });
  });
  if (!conf.empty()) environment["SLURM_CONF"] = conf;
  return environment;
}

std::string written_to(const Descriptor& memory) {
  return read_file(fmt::format("/proc/self/fd/{}", memory.get()));
}

std::string on_one_line(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return line;
}

/// When it was asked for and answered, any complaint, and then a line for each job.
std::string fresh_listing(const Controller& controller) {
  const double asked = now();
  const auto answer =
      ask(controller, {"squeue", "--noheader", "--all", "--states=all",
                       fmt::format("--user={}", getuid()), "--format=%i|%j|%T|%S|%r"});
  auto text = fmt::format("{} {} {}\n", asked, now(), answer.ok() ? "" : answer.complaint);
  for (const auto& line : split(answer.output, '\n'))
    if (line.find("|fieldcast-") != std::string::npos) text += line + "\n";
  return text;
}

}  // namespace

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

CommandReply ask(const Controller& controller, std::vector<std::string> command) {
  if (!controller.clusters.empty())
    command.insert(command.begin() + 1, "--clusters=" + controller.clusters);
  const auto program = command[0];
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  std::optional<ExitStatus> ending;
  try {
    ending = Child({std::move(command), command_environment(controller.conf), "/", -1, output.get(),
                    errors.get()})
                 .wait(seconds_to_answer);
  } catch (const WorkError&) {
    return {CommandReply::Kind::refused, "",
            fmt::format("{} cannot be run here. Put SLURM's commands on the PATH.", program)};
  }
  if (!ending || ending->signal != 0)
    return {CommandReply::Kind::silent, "", program + " did not answer"};
  const auto error_text = written_to(errors);
  CommandReply answer{.output = written_to(output), .complaint = on_one_line(error_text)};
  if (ending->ok()) return answer;
  if (answer.complaint.empty())
    answer.complaint = fmt::format("{} {}", program, ending->describe());
  const auto shows = [&](const char* sign) {
    return answer.complaint.find(sign) != std::string::npos;
  };
  answer.kind = std::ranges::any_of(signs_of_silence, shows) ? CommandReply::Kind::silent
                                                             : CommandReply::Kind::refused;
  // SLURM prints a line for each connection attempt, and the first is enough.
  if (answer.kind == CommandReply::Kind::silent)
    answer.complaint = on_one_line(error_text.substr(0, error_text.find('\n')));
  return answer;
}

std::string current_conf() {
  const char* conf = std::getenv("SLURM_CONF");
  return conf == nullptr || *conf == '\0' ? "" : std::filesystem::absolute(conf);
}

std::string cluster_name(const std::string& conf) {
  for (const auto& line : split(ask({conf}, {"scontrol", "show", "config"}).output, '\n'))
    if (line.starts_with("ClusterName")) return on_one_line(line.substr(line.find('=') + 1));
  return "";
}

QueueListing read_queue(const Controller& controller, const std::filesystem::path& folder,
                        double seconds, double since) {
  const auto file =
      folder / fmt::format(".queue-{}-{}", getuid(),
                           digest(controller.conf + controller.clusters).substr(0, 8));
  QueueListing queue;
  double answered = 0;
  std::stringstream listing;
  listing << std::ifstream(file).rdbuf();
  listing >> queue.asked >> answered;
  if (std::abs(now() - answered) >= seconds || queue.asked < since) {
    listing = std::stringstream(fresh_listing(controller));
    write_file(file, listing.str());
    listing >> queue.asked >> answered;
  }
  std::getline(listing.ignore(), queue.complaint);
  for (std::string line; std::getline(listing, line);)
    if (const auto cells = split(line, '|'); cells.size() >= 5)
      queue.jobs.push_back({cells[0], cells[1], cells[2], cells[4], cells[3]});
  return queue;
}

std::optional<std::string> recorded_state(const Controller& controller, const QueueEntry& job) {
  for (const char* source : {"--allocations", "--completion"}) {
    const auto answer = ask(controller, {"sacct", source, "--noheader", "--parsable2",
                                         "--jobs=" + job.id, "--format=jobname,state"});
    if (answer.kind == CommandReply::Kind::silent) return std::nullopt;
    std::string state;
    // Each requeue adds a row, and ids are used again. A state may read "CANCELLED by 1000".
    for (const auto& line : split(answer.output, '\n'))
      if (line.starts_with(job.name + "|"))
        state = line.substr(job.name.size() + 1, line.find(' ') - job.name.size() - 1);
    if (answer.ok() && !state.empty()) return state;
  }
  return "";
}

}  // namespace fieldcast::jobs::slurm
