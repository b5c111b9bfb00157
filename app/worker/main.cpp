// The program that holds the models. `fieldcast` starts it, directly or through mpirun, and gives
// it orders on its standard input. Its argument is "alone", or how many ranks share each run.

#include <fcntl.h>
#include <mpi.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "app/worker/service.hpp"
#include "campaign/farm/farm.hpp"
#include "campaign/farm/supervisor.hpp"
#include "campaign/mpi_environment.hpp"
#include "fem/session.hpp"

namespace {

using namespace fieldcast;

/// The ranks of a killed mpirun would run on. Linux also signals when just the thread that started
/// this process ends, hence the check.
void exit_with_parent() {
  static const pid_t parent = getppid();
  std::signal(SIGHUP, [](int) {
    if (getppid() != parent) _exit(128 + SIGHUP);
  });
  prctl(PR_SET_PDEATHSIG, SIGHUP);
}

/// Takes over a standard stream for the worker protocol, and redirects it to `substitute`, so that
/// libraries cannot read from or print into the protocol.
Descriptor reserve(int stream, int substitute) {
  auto reserved = Descriptor(stream).duplicate();
  dup2(substitute, stream);
  return reserved;
}

void start_mpi(int wanted) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, wanted, &provided);
  if (provided >= wanted) return;
  std::fputs("This MPI lacks MPI_THREAD_MULTIPLE. Use another, or --ranks 1.\n", stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// Open MPI 5 puts the session folders of all lone processes in one parent, which each removes as
/// it ends, even while another starts. A lone process needs none once it has started.
void start_lone_mpi() {
  std::error_code ignored;
  const auto shared = std::filesystem::temp_directory_path(ignored);
  auto own = (shared / "fieldcast-mpi-XXXXXX").string();
  if (shared.empty() || mkdtemp(own.data()) == nullptr) return start_mpi(MPI_THREAD_FUNNELED);
  setenv("TMPDIR", own.c_str(), 1);
  start_mpi(MPI_THREAD_FUNNELED);
  setenv("TMPDIR", shared.c_str(), 1);
  std::filesystem::remove_all(own, ignored);
}

/// Each `group` ranks of this MPI job share a model.
void serve_models(int group, LineReader& orders, const Descriptor& replies) {
  group == 1 ? start_lone_mpi() : start_mpi(MPI_THREAD_MULTIPLE);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm model_comm = MPI_COMM_SELF;
  if (group > 1) MPI_Comm_split(MPI_COMM_WORLD, rank / group, rank, &model_comm);
  {
    const fem::Session session(model_comm);
    app::Service service(model_comm);
    campaign::serve_farm(MPI_COMM_WORLD, orders, replies,
                         [&](const std::string& order) { return service.answer(order); });
  }
  MPI_Finalize();
}

/// Keeps a model in an MPI job of one rank, and replaces it when it dies.
void supervise_model(LineReader& orders, const Descriptor& replies) {
  auto environment = campaign::outside_mpi_job(current_environment());
  // Isolated processes would all share one session folder, which each removes as it ends.
  environment.insert({{"OMPI_MCA_ess_singleton_isolated", "1"},
                      {"OMPI_MCA_orte_create_session_dirs", "0"},
                      {"OMPI_MCA_btl", "self"}});
  environment.merge(Environment(campaign::one_machine_settings()));
  clearenv();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);

  campaign::Supervisor supervisor(std::bind_front(serve_models, 1));
  campaign::serve_alone(orders, replies,
                        [&](const std::string& order) { return supervisor.answer(order); });
}

/// The ranks of this MPI job only carry the orders, each to a supervisor of its own.
void relay_to_supervisors(LineReader& orders, const Descriptor& replies) {
  campaign::Fork supervisor(supervise_model);
  start_mpi(MPI_THREAD_MULTIPLE);
  campaign::serve_farm(MPI_COMM_WORLD, orders, replies, [&](const std::string& order) {
    auto reply = supervisor.ask(order);
    if (!reply) _exit(128 + supervisor.finish().signal);
    return std::move(*reply);
  });
  MPI_Finalize();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  const int group = mode == "alone" ? 1 : std::atoi(std::string(mode).c_str());
  if (group < 1) {
    std::fputs("This program is started by fieldcast. Run that instead.\n", stderr);
    return 2;
  }
  exit_with_parent();
  LineReader orders(reserve(STDIN_FILENO, open("/dev/null", O_RDONLY | O_CLOEXEC)));
  const auto replies = reserve(STDOUT_FILENO, STDERR_FILENO);
  if (mode == "alone")
    supervise_model(orders, replies);
  else if (group == 1)
    relay_to_supervisors(orders, replies);
  else
    serve_models(group, orders, replies);
}
