#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/stopwatch.hpp"
#include "runtime/stepper.hpp"
#include "runtime/store.hpp"

namespace fieldcast::service {

/// The store's artifacts as a client may name them, with those in use kept loaded.
class ArtifactCache {
 public:
  struct Model {
    std::filesystem::path file;
    int version = 0;
    std::unique_ptr<const Stepper> stepper;  ///< To be copied by whoever uses it.
  };

  explicit ArtifactCache(const std::filesystem::path& store) : store_(store) {}

  [[nodiscard]] const Store& store() const { return store_; }
  /// The file of NAME or NAME@VERSION. A reference is never taken for a path. Throws Rejection.
  [[nodiscard]] std::filesystem::path file_of(const std::string& reference) const;
  /// The loaded model. A new version of NAME is picked up within a tenth of a second.
  [[nodiscard]] std::shared_ptr<const Model> model(const std::string& reference);

 private:
  struct Entry {
    std::shared_ptr<const Model> model;
    Stopwatch since_checked;
  };

  Store store_;
  std::mutex mutex_;
  std::map<std::string, Entry> loaded_;
};

}  // namespace fieldcast::service
