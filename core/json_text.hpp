#pragma once

#include <string>
#include <string_view>

#include "core/json.hpp"

namespace fieldcast {

/// Parses what a user wrote in `file`. Throws InputError for bad syntax, naming the line, for a key
/// that stands twice in one object, and for nesting too deep to walk safely.
[[nodiscard]] Json parse_json(std::string_view text, const std::string& file);

}  // namespace fieldcast
