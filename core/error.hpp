#pragma once

#include <fmt/format.h>

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fieldcast {

/// Where in the user's input something stands. Each part is optional.
struct Place {
  std::string file;
  int line = 0;
  std::string key;

  /// `message` with the place as a prefix: "tower.toml:12: model.modes: message".
  [[nodiscard]] std::string locate(std::string_view message) const;
};

/// The user's input is wrong. The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  InputError(const Place& place, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(place.locate(fmt::format(format, std::forward<Args>(args)...))) {}
};

/// The input was sound, but the work failed: a solver diverged, a disk is full.
class WorkError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit WorkError(fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Receives a message for the user. Libraries never print; the program decides how.
using Notify = std::function<void(const std::string&)>;

/// The candidate that `word` is probably a misspelling of, or an empty string.
[[nodiscard]] std::string nearest_word(std::string_view word,
                                       std::span<const std::string> candidates);

/// A remedy for an unknown `word`: "Did you mean 'a'?", or else the list of choices.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace fieldcast
