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
/// Null if the line, given without its end, is damaged.
[[nodiscard]] Json unsealed(std::string_view line);

/// Throws InputError if the "version" of a record from `file` is above `version`.
void require_version(const Json& record, int version, const std::filesystem::path& file);

/// Replaces `file` with one sealed record.
void write_sealed(const std::filesystem::path& file, const Json& record);
/// Null if there is no such file, or if it is damaged, which `notify` is told. Also calls
/// require_version().
[[nodiscard]] Json read_sealed(const std::filesystem::path& file, int version,
                               const Notify& notify);

}  // namespace fieldcast::campaign
