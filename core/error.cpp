#include "core/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace fieldcast {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string Place::locate(std::string_view message) const {
  std::string text;
  if (!file.empty()) text = line > 0 ? fmt::format("{}:{}: ", file, line) : file + ": ";
  if (!key.empty()) text += key + ": ";
  return text.append(message);
}

std::string nearest_word(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t longest_word = 200;
  std::string nearest;
  std::size_t limit = 1 + (word.size() + 1) / 3;
  for (const auto& candidate : candidates) {
    if (std::max(word.size(), candidate.size()) > longest_word) continue;
    if (const auto distance = edit_distance(word, candidate); distance < limit) {
      nearest = candidate;
      limit = distance;
    }
  }
  return nearest;
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  if (choices.empty()) return "There is none to choose from.";
  if (const auto nearest = nearest_word(word, choices); !nearest.empty())
    return fmt::format("Did you mean '{}'?", nearest);
  const auto listed = choices.first(std::min<std::size_t>(choices.size(), 60));
  return fmt::format("Choose from: {}{}.", fmt::join(listed, ", "),
                     listed.size() < choices.size() ? ", and more" : "");
}

}  // namespace fieldcast
