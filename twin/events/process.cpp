#include "twin/events/process.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"

namespace fieldcast::twin {

bool Wait::await_suspend(Process::Frame frame) {
  task_ = frame.promise().task;
  if (task_->interrupts > 0) {
    --task_->interrupts;
    outcome_ = Wake::interrupted;
    return false;
  }
  if (timeout_ != never) task_->simulation->schedule(*task_->clock, timeout_);
  task_->wait = this;
  if (list_ != nullptr) {
    auto place = list_->waits.end();
    while (place != list_->waits.begin() && std::prev(place)->priority_ > priority_) --place;
    list_->waits.insert(place, *this);
  }
  return true;
}

void Wait::end(Wake outcome) {
  unlink();
  outcome_ = outcome;
  task_->wait = nullptr;
  task_->simulation->cancel(*task_->clock);
  task_->simulation->schedule(*task_->wake, 0);
}

void Task::time_out() {
  if (wait->list_ != nullptr) {
    wait->unlink();
    wait->outcome_ = Wake::timed_out;
  }
  wait = nullptr;
  resume();
}

void Task::resume() {
  process.frame_.resume();
  if (!process.frame_.done()) return;
  process = {};
  ++generation;
  while (!joiners.waits.empty()) joiners.waits.front().end();
  simulation->spare_.push_back(this);
}

bool ProcessHandle::interrupt() const {
  if (!alive()) return false;
  if (task_->wait != nullptr)
    task_->wait->end(Wake::interrupted);
  else
    ++task_->interrupts;
  return true;
}

ProcessHandle Simulation::spawn(const std::string& name, Process process, Role role) {
  if (spare_.empty()) {
    Task& added = tasks_.emplace_back();
    added.simulation = this;
    added.clock = &add_timer<&Task::time_out>(added, "", "delay");
    added.wake = &add_timer<&Task::resume>(added, "", "wake");
    spare_.push_back(&added);
  }
  Task& task = *spare_.back();
  spare_.pop_back();
  if (task.name != name) {
    task.name = name;
    task.joiners.what = "the end of '" + name + "'";
    rename(*task.clock, name);
    rename(*task.wake, name);
  }
  task.is_server = role == Role::server;
  task.interrupts = 0;
  task.process = std::move(process);
  task.process.frame_.promise().task = &task;
  schedule(*task.wake, 0);
  return ProcessHandle(task);
}

void Simulation::run(double until) {
  while (step(until)) {
  }
  if (pending() == 0) {
    std::vector<std::string> stuck;
    for (const auto& task : tasks_)
      if (task.wait != nullptr && task.wait->list_ != nullptr && !task.is_server &&
          stuck.size() < 10)
        stuck.push_back(fmt::format("'{}' waits for {}", task.name, task.wait->list_->what));
    if (!stuck.empty())
      throw WorkError("deadlock at time {:g}: {}, and no event is left to end that.", now(),
                      fmt::join(stuck, ", "));
  }
  Engine::run(until);
}

}  // namespace fieldcast::twin
