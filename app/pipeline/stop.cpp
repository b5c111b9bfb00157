#include "app/pipeline/stop.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace fieldcast::app {
namespace {

bool listening = false;
std::atomic<bool> stop_asked = false;

}  // namespace

void stop_on_signals() {
  listening = true;
  std::signal(SIGALRM, [](int) { _exit(stopped_status); });
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1})
    std::signal(signal, [](int) {
      if (!stop_asked.exchange(true)) alarm(3);
    });
}

bool resumable() { return listening; }

void throw_if_stopped() {
  if (stop_asked) throw Stopped("Stopped. The same command resumes.");
}

}  // namespace fieldcast::app
