#include "twin/retraining/background.hpp"

#include <condition_variable>

namespace fieldcast::twin {
namespace {

void repeat(const std::stop_token& stop, const std::function<void()>& chore, const Notify& notify) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  std::string last_failure;
  do {
    try {
      chore();
      last_failure.clear();
    } catch (const std::exception& error) {
      if (last_failure != error.what() && notify) notify(fmt::format("warning: {}", error.what()));
      last_failure = error.what();
    }
    const auto pause = std::chrono::milliseconds(last_failure.empty() ? 200 : 5000);
    sleeper.wait_for(lock, stop, pause, [] { return false; });
  } while (!stop.stop_requested());
}

}  // namespace

Background::Background(std::function<void()> chore, Notify notify)
    : thread_(repeat, std::move(chore), std::move(notify)) {}

}  // namespace fieldcast::twin
