// The local back end: a runner that is detached from whoever started it.

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <fstream>

#include "core/error.hpp"
#include "jobs/backend.hpp"

namespace fieldcast::jobs {
namespace {

class LocalBackend final : public Backend {
 public:
  std::string start(const Job& job) const override {
    const auto& program = job.record.program;
    if (access(program.c_str(), X_OK) != 0)
      throw Refusal{fmt::format("{} cannot be run: {}.", program.string(), std::strerror(errno))};
    const Descriptor log(open(job.log().c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
    std::ofstream(job.folder() / launched_note) << static_cast<Time>(now());
    start_detached(
        {runner_command(job), job_environment(), job.folder(), -1, log.get(), log.get()});
    return "starting";
  }

  /// A second runner does no harm, as only one gets the lease. The wait just spares starting it.
  std::string tend(const Job& job) const override {
    constexpr double seconds_to_start = 5;
    const double launched = std::atof(job.note(launched_note).c_str());
    return std::abs(now() - launched) < seconds_to_start ? "starting" : start(job);
  }

  bool withdraw(const Job& /*job*/) const override { return true; }
};

}  // namespace

const Backend& local_backend() {
  static const LocalBackend backend;
  return backend;
}

}  // namespace fieldcast::jobs
