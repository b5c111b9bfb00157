#include "app/cli/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/cli/console.hpp"
#include "app/report/wording.hpp"

namespace fieldcast::cli {

using report::duration_text;

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::show(const campaign::Progress& progress) {
  if (progress.total == 0) return;
  const bool first = !running_;
  if (first) {
    running_.emplace();
    if (progress.reused > 0)
      note(fmt::format(
          "The run folder holds {} of the {} points already.{}", progress.reused, progress.total,
          progress.failed > 0 ? " To run the failed ones again, give --retry-failed." : ""));
  }
  if (!progress.latest_failure.empty() && ++failures_shown_ <= 3) {
    erase();
    note("A point failed: " + progress.latest_failure);
  }

  const bool terminal = isatty(STDERR_FILENO) != 0;
  const bool last = progress.done == progress.total;
  const double interval = terminal ? 0.1 : std::clamp(running_->seconds() / 4, 2.0, 600.0);
  if (first ? last : !last && since_drawn_.seconds() < interval) return;
  since_drawn_ = {};
  erase();
  on_screen_ = terminal && !last;
  fmt::print(stderr, "{}{}", line(progress), on_screen_ ? "" : "\n");
}

std::string ProgressBar::line(const campaign::Progress& progress) const {
  constexpr std::size_t width = 24;
  auto text = fmt::format("[{:.<{}}] {}/{} points",
                          std::string(width * progress.done / progress.total, '#'), width,
                          progress.done, progress.total);
  if (progress.failed > 0) text += fmt::format(", {} failed", progress.failed);
  if (progress.done == progress.total) return text + " in " + duration_text(running_->seconds());
  if (!progress.seconds_remaining) return text;
  return text + ", " + duration_text(std::max(1.0, std::ceil(*progress.seconds_remaining))) +
         " remaining";
}

void ProgressBar::erase() {
  if (std::exchange(on_screen_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace fieldcast::cli
