#pragma once

#include <filesystem>
#include <string>
#include "core/error.hpp"
#include "core/json.hpp"

namespace fieldcast::campaign {

/// Sixteen hexadecimal digits of the SHA-256 of `bytes`.
[[nodiscard]] std::string checksum(std::string_view bytes);
/// A line that holds the checksum of a record, and the record.
[[nodiscard]] std::string sealed(const Json& record);
/// The record on a checksummed line, given without its newline. Null if the line is corrupt.
[[nodiscard]] Json unsealed(std::string_view line);

/// Throws InputError if the "version" of a record from `file` is above `version`.
void require_version(const Json& record, int version, const std::filesystem::path& file);

/// Replaces `file` with one checksummed record.
void write_sealed(const std::filesystem::path& file, const Json& record);
/// Reads a checksummed record and checks its version. Null if the file is missing or corrupt;
/// corruption is reported to `notify`.
[[nodiscard]] Json read_sealed(const std::filesystem::path& file, int version,
                               const Notify& notify);

}  // namespace fieldcast::campaign
