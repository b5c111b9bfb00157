#pragma once

#include <string>

#include "campaign/field_file.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/model.hpp"

// Requests and results as JSON, for the journal and for workers. Numbers come back exactly.
namespace fieldcast::campaign {

[[nodiscard]] Json to_record(const Request& request);
[[nodiscard]] Json to_record(const Result& result);
[[nodiscard]] Json to_record(const std::vector<FieldEntry>& entries);
[[nodiscard]] Request request_from(const Json& record);
[[nodiscard]] Result result_from(const Json& record);
[[nodiscard]] std::vector<FieldEntry> field_entries_from(const Json& record);

/// JSON on one line. Bytes that are not UTF-8, as in another program's message, become U+FFFD.
[[nodiscard]] std::string one_line(const Json& value);

/// Sixteen hexadecimal digits of the SHA-256 of `bytes`.
[[nodiscard]] std::string checksum(std::string_view bytes);
/// A line that holds the checksum of a record, and the record.
[[nodiscard]] std::string sealed(const Json& record);
/// Null if the line, given without its end, is damaged.
[[nodiscard]] Json unsealed(std::string_view line);

/// Replaces `file` with one sealed record.
void write_sealed(const std::filesystem::path& file, const Json& record);
/// Null if there is no such file, or if it is damaged, which `notify` is told. Throws InputError if
/// its "version" is above `version`.
[[nodiscard]] Json read_sealed(const std::filesystem::path& file, int version,
                               const Notify& notify);

}  // namespace fieldcast::campaign
