#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace fieldcast::decks {

[[nodiscard]] inline std::string capitals(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  return result;
}

[[nodiscard]] inline bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// Inlined, since it is called for every field of a large mesh.
[[nodiscard, gnu::always_inline]] inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  return text;
}

/// Whether `word` is one of the `words`, which single blanks separate.
[[nodiscard]] inline bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const auto first = words.substr(0, words.find(' '));
    if (first == word) return true;
    words.remove_prefix(std::min(words.size(), first.size() + 1));
  }
  return false;
}

}  // namespace fieldcast::decks
