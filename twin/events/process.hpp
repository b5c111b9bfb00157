#pragma once

#include <boost/intrusive/list.hpp>
#include <coroutine>
#include <utility>

#include "twin/events/engine.hpp"

namespace fieldcast::twin {

class Simulation;
struct Task;

/// Why a wait ended.
enum class Wake { done, timed_out, interrupted };

/// What a coroutine returns to be a process. Hand it to Simulation::spawn().
class Process {
 public:
  struct promise_type {
    Process get_return_object() { return Process(Frame::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }

    Task* task = nullptr;
  };
  using Frame = std::coroutine_handle<promise_type>;

  Process() = default;
  Process(Process&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Process& operator=(Process&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Process() {
    if (frame_) frame_.destroy();
  }

 private:
  friend class Simulation;
  friend struct Task;
  explicit Process(Frame frame) : frame_(frame) {}
  Frame frame_;
};

class Wait;
using WaitHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

/// Processes that wait for one thing, in the order that they will be served.
struct WaitList {
  std::string what;  ///< For a deadlock's message.
  boost::intrusive::list<Wait, boost::intrusive::base_hook<WaitHook>,
                         boost::intrusive::constant_time_size<false>>
      waits;
};

/// What a process awaits. However it ends, it has left its list by then, so nothing is ever handed
/// to a process that has given up.
class Wait : public WaitHook {
 public:
  /// Without a list it is a plain delay. A lower `priority` is served first.
  Wait(WaitList* list, double timeout, int priority = 0)
      : list_(list), timeout_(timeout), priority_(priority) {}
  /// A wait that completes immediately.
  Wait() : over_(true) {}

  [[nodiscard]] bool await_ready() const { return over_; }
  bool await_suspend(Process::Frame frame);
  Wake await_resume() const { return outcome_; }

  /// Ends the wait. The process goes on at this instant, after the events that are already due.
  void end(Wake outcome = Wake::done);

 private:
  friend class Simulation;
  friend struct Task;

  WaitList* list_ = nullptr;
  Task* task_ = nullptr;
  double timeout_ = never;
  int priority_ = 0;
  Wake outcome_ = Wake::done;
  bool over_ = false;
};

/// A running process. Its record is used again once it has finished.
struct Task {
  void resume();
  void time_out();

  Simulation* simulation = nullptr;
  Process process;
  Timer* clock = nullptr;
  Timer* wake = nullptr;
  Wait* wait = nullptr;
  int interrupts = 0;  ///< The interrupts that arrived while the process was not waiting.
  std::uint64_t generation = 0;
  bool is_server = false;
  std::string name;
  WaitList joiners;
};

/// Refers to a process, safely also after it has finished.
class ProcessHandle {
 public:
  ProcessHandle() = default;
  explicit ProcessHandle(Task& task) : task_(&task), generation_(task.generation) {}

  [[nodiscard]] bool alive() const { return task_ != nullptr && task_->generation == generation_; }
  /// Ends its present wait, or else its next, with Wake::interrupted. False if it has finished.
  bool interrupt() const;
  /// A wait that completes when the process finishes.
  [[nodiscard]] Wait finished(double timeout = never) const {
    return alive() ? Wait(&task_->joiners, timeout) : Wait();
  }

 private:
  Task* task_ = nullptr;
  std::uint64_t generation_ = 0;
};

[[nodiscard]] inline Wait delay(double time) { return {nullptr, time}; }

/// An engine that runs coroutines as processes.
class Simulation : public Engine {
 public:
  /// A server may be left waiting for work when all else is done. A customer may not.
  enum class Role { customer, server };

  /// The process begins at the present instant.
  ProcessHandle spawn(const std::string& name, Process process, Role role = Role::customer);

  /// Like Engine::run(), but throws WorkError, saying who waits for what, at a deadlock.
  void run(double until = never);

 private:
  friend struct Task;
  std::deque<Task> tasks_;
  std::vector<Task*> spare_;
};

}  // namespace fieldcast::twin
