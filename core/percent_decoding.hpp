#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace fieldcast {

/// Decodes the percent escapes, such as "%2F", in a part of a URL.
[[nodiscard]] inline std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

}  // namespace fieldcast
