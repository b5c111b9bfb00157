#pragma once

#include <string>

#include "core/json.hpp"

// What the reports have in common.
namespace fieldcast::report {

/// Fills a Mustache template from `view`, and its {{{style}}} with the reports' style sheet.
[[nodiscard]] std::string fill_page(const std::string& page, const Json& view);

/// Each gives a dash for what is not finite.
[[nodiscard]] std::string digits(double value, int count);
[[nodiscard]] std::string percent(double share);

}  // namespace fieldcast::report
