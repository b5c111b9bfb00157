#pragma once

#include <memory>

#include "decks/wind/numbers.hpp"

namespace fieldcast::decks::wind {

/// An item of a YAML file, which knows where it stands. Asking it for what it is not throws
/// InputError.
class Yaml {
 public:
  static constexpr std::size_t most_bytes = 16 << 20;

  /// The first document in `text`, a view of the `sources`.
  [[nodiscard]] static Yaml parse(const Sources& sources, std::string_view text);

  /// The item under some `keys`, which dots separate, unless it is missing or null.
  [[nodiscard]] std::optional<Yaml> find(std::string_view keys) const;
  [[nodiscard]] Yaml at(std::string_view keys) const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::vector<Yaml> items() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Token token(Sign sign = Sign::any) const;
  [[nodiscard]] double number(Sign sign = Sign::any) const { return token(sign).number; }

  [[nodiscard]] std::string_view where() const;
  /// Its file, line and keys.
  [[nodiscard]] Place place() const;

 private:
  struct Document;

  Yaml(std::shared_ptr<const Document> document, int index, std::string path)
      : document_(std::move(document)), index_(index), path_(std::move(path)) {}

  std::shared_ptr<const Document> document_;
  int index_;
  std::string path_;
};

}  // namespace fieldcast::decks::wind
