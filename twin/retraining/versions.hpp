#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "runtime/store.hpp"
#include "twin/retraining/background.hpp"
#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// Watches which version a name stands for in the store, and loads each new one beside the twin.
class Versions {
 public:
  Versions(const Description& serving, const std::filesystem::path& store, const Notify& notify);

  /// The version that has become current since the last call, or null. It never waits for a load.
  [[nodiscard]] std::unique_ptr<Simulator> take();

 private:
  void look();

  const Description first_;
  Store store_;
  Notify notify_;
  std::filesystem::path last_seen_;
  std::mutex mutex_;
  std::unique_ptr<Simulator> ready_;
  Background background_;
};

}  // namespace fieldcast::twin
