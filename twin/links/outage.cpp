#include "twin/links/outage.hpp"

#include <algorithm>
#include <thread>

namespace fieldcast::twin {

Outage::Outage(const Link& link, const Services& services, bool writes)
    : place_(link.place),
      patience_(link.patience),
      writes_(writes),
      notify_(services.notify),
      should_stop_(services.should_stop) {}

void Outage::pause(const std::string& cause) {
  if (!down_) {
    down_.emplace();
    warn(fmt::format("is down, and is tried again for up to {:g} s: {}", patience_, cause));
  }
  if (down_->seconds() >= patience_)
    throw WorkError(
        "{}", place_.locate(fmt::format(
                  "stayed down for {:g} s{}: {} Restore it, or raise its \"patience\".", patience_,
                  writes_ ? ", so the last records are not written" : "", cause)));
  sleep(std::clamp(down_->seconds() / 4, 0.1, 2.0));
}

void Outage::end() {
  if (down_) say(fmt::format("is back after {:.1f} s.", down_->seconds()));
  down_.reset();
}

void Outage::sleep(double seconds) {
  for (const Stopwatch slept; slept.seconds() < seconds; heed_stop())
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(seconds - slept.seconds(), 0.1)));
}

void Outage::heed_stop() {
  constexpr double grace = 10;
  if (!stopping_ && should_stop_ && should_stop_()) stopping_.emplace();
  if (stopping_ && (!writes_ || stopping_->seconds() > grace))
    throw Interrupted("{}",
                      place_.locate(writes_ ? "was stopped before its last records were written."
                                            : "was stopped while it waited."));
}

void Outage::say(const std::string& message) const {
  if (notify_) notify_(place_.locate(message));
}

void Outage::warn(const std::string& message) const {
  if (notify_) notify_("warning: " + place_.locate(message));
}

}  // namespace fieldcast::twin
