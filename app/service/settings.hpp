#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "jobs/job.hpp"

namespace fieldcast::service {

/// A study that the operator lets clients submit.
struct Offer {
  struct Bounds {
    double low;
    double high;
  };
  jobs::Submission work;
  std::map<std::string, Bounds> overrides;
};

/// The operator's `service.toml`.
struct Settings {
  std::map<std::string, Offer> studies;
  std::vector<std::string> events;  ///< Events that clients may report.
  int max_jobs = 16;                ///< Limit on queued and running jobs.
  int max_request_bytes = 1 << 20;
};

/// From `file`; if that is empty, from `service.toml` in the store, else with nothing on offer.
[[nodiscard]] Settings read_settings(const std::filesystem::path& file,
                                     const std::filesystem::path& store,
                                     const std::filesystem::path& profile);

}  // namespace fieldcast::service
