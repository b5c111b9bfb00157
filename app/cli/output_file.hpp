#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace fieldcast::cli {

/// Throws InputError, before any work is done, if `option` names a file that cannot be written or
/// that is one of the `others` which the command uses.
inline void check_output_file(const std::string& option, const std::filesystem::path& file,
                              const std::vector<std::filesystem::path>& others) {
  if (file.empty() || is_directory(file) || !is_directory(absolute(file).parent_path()))
    throw InputError({.key = option},
                     "'{}' cannot be written. Name a file in a folder that exists.", file.string());
  std::error_code missing;
  for (const auto& other : others)
    if (file == other || equivalent(file, other, missing))
      throw InputError({.key = option}, "would overwrite {}. Name another file.", other.string());
}

}  // namespace fieldcast::cli
