#pragma once

#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/format/manifest.hpp"
#include "runtime/store.hpp"
#include "twin/retraining/background.hpp"
#include "twin/retraining/policy.hpp"

namespace fieldcast::twin {

/// Watches what a surrogate is asked, and orders its replacement when it has gone stale. Orders are
/// numbered files in the store, so that twins which share it, or restart, never double one.
class Monitor {
 public:
  Monitor(const Description& model, const std::filesystem::path& store, std::string_view run,
          const Services& services);

  void observe(const Description& model, double instant, std::span<const double> query,
               Status verdict);
  void declare_change(const std::string& change);

  /// Submits what is still due, and says what was seen and done. A job goes on by itself.
  [[nodiscard]] Json finish();

 private:
  /// What the twin's thread tells the monitor's own.
  struct Evidence {
    Description model;
    std::string change;
    /// The latest queries: those that retraining could answer better, and empty ones for the rest.
    std::deque<std::vector<double>> window;
    std::size_t doubtful = 0;
    std::vector<double> queries;  ///< To be covered, row after row, once they were too many.
  };

  void record(const Description& model, double instant, std::span<const double> query,
              Status verdict);
  void act();
  /// Submits the latest order if nobody has, and notes its outcome once it has one.
  void track();
  [[nodiscard]] int orders_today() const;
  void tell(const std::string& message);

  const Services& services_;
  const Policy policy_;
  const Store store_;
  const std::filesystem::path folder_;
  const std::filesystem::path log_file_;
  std::ofstream log_;
  std::size_t logged_ = 0;
  std::size_t beyond_limits_ = 0;

  std::mutex mutex_;
  Evidence evidence_;

  int latest_ = 0;  ///< The number of the newest order.
  Manifest manifest_;
  std::map<int, Json> campaigns_;
  std::string last_message_;
  std::optional<Background> background_;
};

}  // namespace fieldcast::twin
