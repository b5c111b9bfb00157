#pragma once

#include "app/cli/command.hpp"
#include "runtime/artifact.hpp"
#include "runtime/modal/virtual_sensor.hpp"

namespace fieldcast::cli {

/// The options of the commands that use a modal artifact.
struct ModalOptions {
  /// ARTIFACT, then `own`, then --store and --json.
  [[nodiscard]] std::vector<Option> around(std::vector<Option> own);
  [[nodiscard]] Artifact load() const;

  std::string artifact;
  std::filesystem::path store;
  bool json = false;
};

/// The outputs that can serve as gauges.
[[nodiscard]] std::vector<std::size_t> gauge_outputs(const ModalSystem& system);

[[nodiscard]] std::vector<std::string> output_names(const ModalSystem& system,
                                                    std::span<const std::size_t> outputs);

}  // namespace fieldcast::cli
