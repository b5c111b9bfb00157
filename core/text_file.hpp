#pragma once

#include <filesystem>
#include <string>

namespace fieldcast {

/// The bytes of a file that a person wrote or chose: a study, a model or a state. Throws InputError
/// if it cannot be read, is binary or UTF-16, or is too large to be any of those.
[[nodiscard]] std::string read_text(const std::filesystem::path& path);

}  // namespace fieldcast
