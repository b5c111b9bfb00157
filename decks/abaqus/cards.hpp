#pragma once

#include <algorithm>
#include <optional>

#include "decks/sources.hpp"
#include "decks/words.hpp"

/// The syntax of an .inp file: keyword lines, and the rows of data under them.
namespace fieldcast::decks::abaqus {

/// A keyword with its options and data. It records what has been asked of it, so that whatever no
/// reader has looked at can be refused afterwards.
struct Card {
  struct Option {
    std::string name;
    std::string_view value, text;
    mutable bool used = false;
  };

  /// The option with this full name, in capitals and without blanks. The deck may shorten it.
  const Option* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  /// An option's value as a name, or else `otherwise`.
  std::string get(std::string_view name, std::string_view otherwise = "") const;
  /// Whether an option is given, and is not NO.
  bool is_on(std::string_view name) const { return has(name) && get(name) != "NO"; }
  void ignore(std::initializer_list<std::string_view> names) const;
  /// Marks the card and all its options as having no bearing on the answer.
  void ignore_all() const;
  /// The keyword as messages give it, such as "*SOLID SECTION".
  [[nodiscard]] std::string title() const;

  std::string keyword;  ///< In capitals, without the star or blanks.
  std::string_view where;
  std::vector<Option> options;
  std::vector<std::string_view> data;  ///< Runs of whole lines, one from each file.
  int step = -1;                       ///< The step in which it stands, if any.
  mutable bool used = false;
};

struct Row {
  /// A field without its outer blanks. Those beyond the last are empty.
  std::string_view operator[](std::size_t i) const {
    return i < fields.size() ? fields[i] : text.substr(text.size());
  }
  [[nodiscard]] std::size_t size() const { return fields.size(); }

  std::string_view text;
  std::vector<std::string_view> fields;  ///< Without any empty ones at the end.
};

/// Steps through a card's data, without comments. It reuses the storage of the row.
class Rows {
 public:
  explicit Rows(const Card& card, bool keep_blank = false)
      : runs_(card.data), keep_blank_(keep_blank) {}
  bool next(Row& row);

 private:
  std::span<const std::string_view> runs_;
  std::string_view rest_;
  bool keep_blank_;
};

/// All of a card's rows, followed by empty ones if there are fewer than `least`.
[[nodiscard]] std::vector<Row> rows_of(const Card& card, std::size_t least = 0,
                                       bool keep_blank = false);

/// The cards of a deck, with those of the files that it includes.
[[nodiscard]] std::vector<Card> read_cards(std::string_view text, Sources& sources);
[[nodiscard]] bool starts_with_a_card(std::string_view text);

/// A name in capitals. It loses its quotes, and any blanks outside them.
[[nodiscard]] std::string name_of(std::string_view text);
[[nodiscard]] std::optional<double> parse_number(std::string_view field);
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view field);

}  // namespace fieldcast::decks::abaqus
