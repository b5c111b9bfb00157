#pragma once

#include <filesystem>

#include "app/pipeline/plan.hpp"

// The nominal inputs fix the identity of modes and the mesh that is morphed, so they are part of
// every result's key. A run folder keeps them, or a wider range would move the default ones and
// make all its results void.
namespace fieldcast::app {

/// Gives each input that states no nominal value the one from the folder's last run, if that was of
/// the same model and lies in the input's range.
void restore_reference(Plan& plan, const std::filesystem::path& folder, const Notify& notify);

void save_reference(const Plan& plan, const std::filesystem::path& folder);

}  // namespace fieldcast::app
