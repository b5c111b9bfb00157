#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace fieldcast::report {

/// To `digits` significant digits: "150" and not "1.5e+02".
[[nodiscard]] inline std::string rounded(double value, int digits) {
  const auto text = fmt::format("{:.{}g}", value, digits);
  return fmt::format("{:.{}g}", std::strtod(text.c_str(), nullptr), std::max(digits, 6));
}

/// "0.35 s", "4 min 10 s" or "3 h 20 min".
[[nodiscard]] inline std::string duration_text(double seconds) {
  const auto whole = std::lround(seconds);
  if (whole < 10) return fmt::format("{:.2g} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace fieldcast::report
