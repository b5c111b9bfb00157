#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "core/stopwatch.hpp"
#include "twin/plant/plant.hpp"

namespace fieldcast::service {

/// One interactive replication of a plant, on its own thread. Only that thread touches the plant,
/// and calls run between events. Pausing and speed do not affect the results.
class LiveRun {
 public:
  /// It begins paused.
  LiveRun(std::unique_ptr<twin::Plant> plant, std::uint64_t seed);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun();

  // These four give the frame: the clock, the state, the latest events and every object's parts.
  [[nodiscard]] Json frame();
  /// `speed` is model time for each second. Infinity is as fast as it can.
  [[nodiscard]] Json play(double speed);
  [[nodiscard]] Json pause();
  /// Handles one event, and pauses.
  [[nodiscard]] Json step();

  /// The outputs, the plant's report, and each sink's throughput through time.
  [[nodiscard]] Json statistics();
  [[nodiscard]] Json evaluate(const std::string& formula);

 private:
  enum class State { paused, running, finished, failed };
  struct Sample {
    double time;
    std::vector<double> throughputs;
  };

  Json ask(std::function<Json()> question);
  void work();
  /// Handles events until a call comes or the clock reaches `until`. Whether it got there.
  bool go_towards(double until);
  /// Puts the clock at `instant`, and takes a sample or ends the run if that is due.
  void settle(double instant);
  /// Ends the run with the cause, if `action` throws.
  void guard(const std::function<void()>& action);
  [[nodiscard]] Sample sample() const;
  [[nodiscard]] Json picture();

  std::unique_ptr<twin::Plant> plant_;
  std::vector<double> inputs_;
  double horizon_;
  State state_ = State::paused;
  std::string fault_;
  double speed_ = 0;
  double played_from_ = 0;
  Stopwatch since_played_;
  Stopwatch since_asked_;

  twin::EventLog log_;
  std::vector<const twin::Object*> sinks_;
  std::vector<Sample> history_;
  double sample_interval_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<Json()>> calls_;
  std::atomic<bool> is_wanted_ = false;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace fieldcast::service
