#pragma once

#include <string>

#include "campaign/field_file.hpp"
#include "core/json.hpp"
#include "core/model.hpp"

// Requests and results as JSON, for the journal and for workers. Numbers come back exactly.
namespace fieldcast::campaign {

[[nodiscard]] Json to_record(const Request& request);
[[nodiscard]] Json to_record(const Result& result);
[[nodiscard]] Json to_record(const std::vector<FieldEntry>& entries);
[[nodiscard]] Request request_from(const Json& record);
[[nodiscard]] std::vector<Request> requests_from(const Json& records);
[[nodiscard]] Result result_from(const Json& record);
[[nodiscard]] std::vector<FieldEntry> field_entries_from(const Json& record);

/// JSON on one line. Bytes that are not UTF-8, as in another program's message, become U+FFFD.
[[nodiscard]] std::string one_line(const Json& value);

}  // namespace fieldcast::campaign
