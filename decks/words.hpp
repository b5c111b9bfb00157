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
