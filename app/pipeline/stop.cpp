#include "app/pipeline/stop.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace fieldcast::app {
namespace {

bool listening = false;
std::atomic<bool> stop_asked = false;
std::atomic<bool> out_of_time = false;

void ask_to_stop(int /*signal*/) {
  if (!stop_asked.exchange(true)) alarm(3);
}

}  // namespace

void stop_on_signals() {
  listening = true;
  std::signal(SIGALRM, [](int) {
    if (stop_asked) _exit(stopped_status);
    out_of_time = true;
    ask_to_stop(SIGALRM);
  });
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, ask_to_stop);
  std::signal(SIGXFSZ, SIG_IGN);  // A file at its size limit is then reported like a full disk.
}

void stop_after(double seconds) {
  stop_on_signals();
  const auto micro = static_cast<long>(1e6 * std::clamp(seconds, 1e-3, 1e8));
  const itimerval timer{.it_value = {micro / 1'000'000, micro % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

bool resumable() { return listening; }

void throw_if_stopped() {
  if (stop_asked)
    throw Stopped(out_of_time ? "Stopped at the time limit. The same command resumes."
                              : "Stopped. The same command resumes.");
}

}  // namespace fieldcast::app
