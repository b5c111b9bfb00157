#pragma once

#include <deque>
#include <optional>

#include "app/pipeline/worker_launch.hpp"
#include "campaign/envelope.hpp"
#include "campaign/workers.hpp"

namespace fieldcast::app {

/// One start of the worker program, with all its ranks. Each call throws Stopped once a stop is
/// asked for, and campaign::WorkerDeath once the program has ended.
class WorkerProgram {
 public:
  /// `notify` gets whatever the program and its launcher print.
  WorkerProgram(const Ranks& ranks, Notify notify);
  ~WorkerProgram();

  void send(const campaign::Envelope& order);
  /// Nothing if no reply comes within a fraction of a second.
  [[nodiscard]] std::optional<campaign::Envelope> receive();
  /// The orders that have no reply yet.
  [[nodiscard]] int replies_due() const { return replies_due_; }
  /// The last lines that the ranks have printed.
  [[nodiscard]] std::vector<std::string> last_errors() const {
    return {last_errors_.begin(), last_errors_.end()};
  }

 private:
  void pass_on_errors();
  [[noreturn]] void report_death();

  int ranks_;
  bool launched_;  ///< Whether a launcher stands between us and the ranks.
  Notify notify_;
  Descriptor orders_;
  std::optional<LineReader> replies_;
  std::optional<LineReader> errors_;
  std::optional<Child> child_;
  std::deque<std::string> early_lines_;  ///< Read while an order waited for room.
  std::deque<std::string> last_errors_;
  campaign::DeathWatch watch_;
  int replies_due_ = 0;
};

}  // namespace fieldcast::app
