#pragma once

#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::cli {

/// Shows a campaign's progress on standard error: redrawn in place on a terminal, and as a line now
/// and then in a log.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const campaign::Progress& progress);
  /// Clears the line for other text.
  void erase();

 private:
  [[nodiscard]] std::string line(const campaign::Progress& progress) const;

  std::optional<Stopwatch> running_;
  Stopwatch since_drawn_;
  int failures_shown_ = 0;
  bool on_screen_ = false;
};

}  // namespace fieldcast::cli
