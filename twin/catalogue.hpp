#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// The simulator of a model file, or of an artifact: FILE.fcast, NAME or NAME@VERSION. An empty
/// `store` means the default one. Throws InputError if there is no such model.
[[nodiscard]] std::unique_ptr<Simulator> open_model(const std::string& reference,
                                                    const std::filesystem::path& store = {});

/// Whether `reference` names a model file, and not an artifact.
[[nodiscard]] bool is_model_file(const std::string& reference);

[[nodiscard]] std::unique_ptr<Simulator> open_artifact(const std::filesystem::path& file);

}  // namespace fieldcast::twin
