#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fieldcast {

/// Whether `path` is a regular file. It never throws, so `path` may be any text, however long.
[[nodiscard]] inline bool names_a_file(const std::filesystem::path& path) {
  std::error_code too_long;
  return is_regular_file(path, too_long);
}

/// The bytes of a file. Throws InputError if it cannot be read.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Creates or replaces a file. After a crash it holds the old bytes or the new, never a mixture.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Like write_file, but leaves an existing file alone and returns false. Safe between processes,
/// also on NFS.
[[nodiscard]] bool write_new_file(const std::filesystem::path& path, std::string_view bytes);

/// Makes the creation or renaming of `path` survive a power cut.
void sync_folder_of(const std::filesystem::path& path);

}  // namespace fieldcast
