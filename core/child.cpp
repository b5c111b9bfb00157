#include "core/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/backoff.hpp"
#include "core/error.hpp"

namespace fieldcast {
namespace {

// SIGTERM comes first because an MPI launcher must end its ranks, which leave the group.
constexpr const char* guard_script = "trap '' TERM; read line; kill -TERM 0; sleep 1; kill -KILL 0";
constexpr double seconds_to_tidy_up = 1.5;

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

constexpr pid_t new_session = -1;

/// Starts a process in `group`, in a new group if that is zero, or in a new_session. Unlike fork(),
/// this is safe and cheap in a large process with MPI and threads.
pid_t spawn(Launch launch, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int stream = 0;
  for (const int source : {launch.input, launch.output, launch.errors}) {
    if (source < 0)
      posix_spawn_file_actions_addopen(&actions, stream++, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, source, stream++);
  }
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  if (group == new_session) {
    for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd"))
      if (const int number = std::stoi(open.path().filename()); number > STDERR_FILENO)
        posix_spawn_file_actions_addclose(&actions, number);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  } else {
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  }

  std::vector<std::string> variables;
  for (const auto& [name, value] : launch.environment)
    variables.push_back(fmt::format("{}={}", name, value));
  pid_t process = 0;
  const int error = posix_spawnp(&process, launch.command[0].c_str(), &actions, &attributes,
                                 c_strings(launch.command).data(), c_strings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw WorkError("'{}' cannot be started: {}.{}", launch.command[0], std::strerror(error),
                    error == ENOEXEC || error == ENOENT
                        ? " A script needs a first line such as #!/bin/sh that names an installed "
                          "program, and Unix line ends."
                        : "");
  return process;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const char* equals = std::strchr(*entry, '='))
      environment.emplace(std::string(*entry, equals - *entry), equals + 1);
  return environment;
}

ExitStatus ExitStatus::of(int wait_status) {
  return WIFSIGNALED(wait_status) ? ExitStatus{.signal = WTERMSIG(wait_status)}
                                  : ExitStatus{.status = WEXITSTATUS(wait_status)};
}

bool ExitStatus::killed() const {
  const int cause = this->cause();
  return cause == SIGKILL || cause == SIGTERM || cause == SIGINT || cause == SIGHUP ||
         cause == SIGUSR1;
}

std::string ExitStatus::describe() const {
  return signal == 0 ? fmt::format("exited with status {}", status)
                     : fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

Child::Child(const Launch& launch)
    : guard_(spawn({.command = {"/bin/sh", "-c", guard_script}, .input = lifeline_.far.get()}, 0)) {
  try {
    program_ = spawn(launch, guard_);
  } catch (...) {
    end_group();
    throw;
  }
}

Child::~Child() {
  if (!wait(0)) {
    kill(-guard_, SIGTERM);
    wait(seconds_to_tidy_up);
  }
  end_group();
}

void Child::end_group() {
  kill(-guard_, SIGKILL);
  if (program_ != 0 && !ending_) {
    kill(program_, SIGKILL);  // It may have left the group.
    waitpid(program_, nullptr, 0);
  }
  waitpid(guard_, nullptr, 0);
}

std::optional<ExitStatus> Child::wait(double seconds) {
  for (const Backoff backoff; !ending_; backoff.pause()) {
    int status = 0;
    if (waitpid(program_, &status, WNOHANG) != 0) return ending_ = ExitStatus::of(status);
    if (backoff.waited() >= seconds) break;
  }
  return ending_;
}

void Child::signal(int number) const {
  if (!ending_) kill(program_, number);
}

void start_detached(Launch launch) {
  // The shell ends at once, so that init, and not this process, has the program to wait for.
  launch.command.insert(launch.command.begin(), {"/bin/sh", "-c", R"("$@" &)", "sh"});
  waitpid(spawn(std::move(launch), new_session), nullptr, 0);
}

}  // namespace fieldcast
