#pragma once

#include <string>

#include "core/json.hpp"

namespace fieldcast::cli {

/// Prints a command's result on standard output.
void print_json(const Json& result);

/// "0.3178 Hz".
[[nodiscard]] std::string with_unit(double value, const std::string& unit, int digits = 7);

/// Prints a line of progress or a warning on standard error. Serves as a Notify.
void note(const std::string& message);

}  // namespace fieldcast::cli
