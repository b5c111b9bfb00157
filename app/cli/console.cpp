#include "app/cli/console.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/report/wording.hpp"

namespace fieldcast::cli {

void print_json(const Json& result) {
  fmt::print("{}\n", result.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string with_unit(double value, const std::string& unit, int digits) {
  return fmt::format("{}{}{}", report::rounded(value, digits), unit.empty() ? "" : " ", unit);
}

void note(const std::string& message) { fmt::print(stderr, "{}\n", message); }

}  // namespace fieldcast::cli
