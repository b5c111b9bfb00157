#include "app/pipeline/worker_program.hpp"

#include <poll.h>

#include <csignal>

#include "app/pipeline/stop.hpp"

namespace fieldcast::app {

using campaign::Envelope;

WorkerProgram::WorkerProgram(const Ranks& ranks, Notify notify)
    : ranks_(ranks.total()), notify_(std::move(notify)) {
  Connection input;
  Connection output;
  Connection errors;
  auto launch = worker_launch(ranks);
  launched_ = launch.command.size() > 2;
  launch.input = input.far.get();
  launch.output = output.far.get();
  launch.errors = errors.far.get();
  child_.emplace(launch);
  orders_ = std::move(input.near);
  replies_.emplace(std::move(output.near));
  errors_.emplace(std::move(errors.near));
}

WorkerProgram::~WorkerProgram() {
  // Idle workers leave when their orders end, and tidy up. Busy ones are ended by the Child.
  if (replies_due_ == 0) {
    orders_ = Descriptor();
    child_->wait(std::uncaught_exceptions() > 0 ? 1 : 10);
  }
  pass_on_errors();
}

void WorkerProgram::send(const Envelope& order) {
  replies_due_ += order.rank == Envelope::every_rank ? ranks_ : 1;
  // Drain replies while waiting to write, or both ends could block on full pipes.
  for (pollfd room{.fd = orders_.get(), .events = POLLOUT}; poll(&room, 1, 1) == 0;) {
    while (auto line = replies_->next(0)) early_lines_.push_back(std::move(*line));
    pass_on_errors();
    throw_if_stopped();
  }
  if (!orders_.write(order.line())) report_death();
}

std::optional<Envelope> WorkerProgram::receive() {
  const auto line = early_lines_.empty() ? replies_->next(100) : early_lines_.front();
  if (!early_lines_.empty()) early_lines_.pop_front();
  pass_on_errors();
  throw_if_stopped();
  if (!line && replies_->ended()) report_death();
  if (!line) return std::nullopt;
  auto envelope = Envelope::from(*line);
  if (envelope)
    --replies_due_;
  else
    notify_(*line);
  return envelope;
}

void WorkerProgram::pass_on_errors() {
  constexpr std::size_t most_kept = 100;
  // A program that never stops printing must not keep us here.
  for (int count = 0; count < 10'000; ++count) {
    const auto line = errors_->next(0);
    if (!line) return;
    notify_(last_errors_.emplace_back(*line));
    if (last_errors_.size() > most_kept) last_errors_.pop_front();
  }
}

void WorkerProgram::report_death() {
  const auto ending = child_->wait(5);
  pass_on_errors();
  throw_if_stopped();
  if (ending && ending->cause() == SIGUSR1 && resumable())
    throw Stopped("Stopped: the workers got SIGUSR1. The same command resumes.");

  auto death = watch_.explain(ending, launched_);
  death.log = last_errors();
  throw death;
}

}  // namespace fieldcast::app
