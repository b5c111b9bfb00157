#include "campaign/farm/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "campaign/envelope.hpp"
#include "core/json.hpp"

namespace fieldcast::campaign {
namespace {

[[noreturn]] void serve_parent(pid_t parent, const Serve& serve, Descriptor link) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(128 + SIGKILL);
  std::signal(SIGHUP, SIG_DFL);
  const auto replies = link.duplicate();
  LineReader orders(std::move(link));
  serve(orders, replies);
  std::exit(0);
}

}  // namespace

Fork::Fork(const Serve& serve) {
  Connection link;
  const pid_t parent = getpid();
  process_ = fork();
  if (process_ < 0) throw WorkError("no worker can be started: {}.", std::strerror(errno));
  if (process_ == 0) {
    link.near = Descriptor();
    serve_parent(parent, serve, std::move(link.far));
  }
  orders_ = link.near.duplicate();
  replies_.emplace(std::move(link.near));
}

std::optional<std::string> Fork::ask(const std::string& order) {
  if (!orders_.write(Envelope{0, order}.line())) return std::nullopt;
  while (!replies_->ended())
    if (auto reply = Envelope::from(replies_->next(-1).value_or("")))
      return std::move(reply->message);
  return std::nullopt;
}

ExitStatus Fork::finish() {
  if (process_ == 0) return ending_;
  orders_ = Descriptor();
  replies_.reset();
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return ending_ = ExitStatus::of(status);
}

std::string Supervisor::answer(const std::string& order) {
  if (!fork_) {
    watch_ = {};
    fork_.emplace(serve_);
    const auto again = opening_.empty() ? description_ : fork_->ask(opening_);
    if (!again) return report_death(false);
    if (*again != description_) {
      fork_.reset();
      return Json{{"error", "the model's files have changed since this run began. Run it again."},
                  {"bad_input", true}}
          .dump();
    }
  }
  auto reply = fork_->ask(order);
  if (!reply) return report_death(true);
  if (opening_.empty()) {
    opening_ = order;
    description_ = *reply;
  }
  return std::move(*reply);
}

std::string Supervisor::report_death(bool may_blame_order) {
  const auto death = watch_.explain(fork_->finish(), false);
  fork_.reset();
  return Json{{"error", death.what()},
              {"death", {{"crashed", death.crashed && may_blame_order}, {"killed", death.killed}}}}
      .dump();
}

}  // namespace fieldcast::campaign
