#pragma once

#include <optional>
#include <string>

#include "runtime/store.hpp"

// While a name is pinned it stands for that version, whatever is published meanwhile.
namespace fieldcast {

[[nodiscard]] std::optional<int> pinned_version(const Store& store, const std::string& name);

/// Pins NAME@VERSION, or NAME to its current version. Throws InputError if that cannot be loaded.
int pin(const Store& store, const std::string& reference);

/// Pins the newest version before the current one that passed its quality gate.
int roll_back(const Store& store, const std::string& name);

void release_pin(const Store& store, const std::string& name);

}  // namespace fieldcast
