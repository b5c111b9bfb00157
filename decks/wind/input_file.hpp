#pragma once

#include "decks/deck.hpp"
#include "decks/wind/numbers.hpp"

namespace fieldcast::decks::wind {

/// The words of a line, without quotes and comments. It is never empty.
using Row = std::vector<std::string_view>;

/// Whether a line near the start of `text` holds a number and then this `name`.
[[nodiscard]] bool has_setting(std::string_view text, std::string_view name);

/// The text of the file that an OpenFAST file names. If its folder is missing, one of that name
/// beside the main file serves. Otherwise there is none.
[[nodiscard]] std::optional<std::string_view> include_if_present(Deck& deck, std::string_view name);
/// The same, but a missing file is an InputError.
[[nodiscard]] std::string_view include_named(Deck& deck, std::string_view name);

/// An OpenFAST input file: settings, each a value and then its name, and tables. Versions add and
/// move lines, so everything is found by name, without regard to case or parentheses.
class InputFile {
 public:
  InputFile(Sources& sources, std::string_view text);

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// The line of a setting, after some `skipped` ones of the same name, or null.
  [[nodiscard]] const Row* find(std::string_view name, int skipped = 0) const;
  [[nodiscard]] const Row& at(std::string_view name) const;

  [[nodiscard]] Token number(std::string_view name, Sign sign = Sign::any) const;
  /// Zero, if the file lacks it.
  [[nodiscard]] double optional_number(std::string_view name) const;
  [[nodiscard]] int whole(std::string_view name, int lowest, int highest) const;
  [[nodiscard]] Value parameter(const std::string& name, Sign sign) const;
  /// False, if the file lacks it.
  [[nodiscard]] bool flag(std::string_view name) const;

  /// The line that names a table's columns, of which this is the first.
  [[nodiscard]] const Row& heading(std::string_view first_column) const;
  /// As many rows as the setting `count` says, each with at least these `columns`. They follow the
  /// `heading`, or else that setting. There are none if `count` is null.
  [[nodiscard]] std::span<const Row> table(const Row* count, std::size_t columns,
                                           const Row* heading = nullptr) const;

 private:
  Sources& sources_;
  std::string_view text_;
  std::vector<Row> rows_;
  std::multimap<std::string, std::size_t> settings_;
};

}  // namespace fieldcast::decks::wind
