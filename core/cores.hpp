#pragma once

#include <filesystem>
#include <span>

namespace fieldcast {

/// The physical cores that this process may run on, within its container's quota. Hardware threads
/// of one core count once, since a solver's ranks gain nothing from them but hold a model each.
[[nodiscard]] int available_cores();

/// The cores that these logical processors lie on, by Linux's description of them in `folder`.
[[nodiscard]] int count_cores(std::span<const int> processors, const std::filesystem::path& folder);

}  // namespace fieldcast
