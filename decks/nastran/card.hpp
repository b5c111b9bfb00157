#pragma once

#include <cstdint>
#include <optional>

#include "decks/deck.hpp"
#include "decks/words.hpp"

namespace fieldcast::decks::nastran {

using Id = std::int64_t;

[[nodiscard]] std::optional<Id> to_integer(std::string_view text);
/// Also reads Nastran's `1.-3` and `1.D3`.
[[nodiscard]] std::optional<double> to_real(std::string_view text);

/// The first field of a line of bulk data: a card's name, or a continuation mark.
[[nodiscard]] std::string_view head_of(std::string_view line);
/// The continuation mark that ends a line of bulk data, if any.
[[nodiscard]] std::string_view tail_of(std::string_view line);

/// A card of bulk data. Its fields count from 1 after the name, eight to a line of small fields.
/// Those beyond its end are blank. A field that cannot be read as asked throws InputError.
class Card {
 public:
  explicit Card(const Sources& sources) : sources_(&sources) {}

  /// Forgets the fields but keeps their storage, so that one Card can serve millions.
  void start(std::string_view name, std::string_view line);
  void append(std::string_view line);
  /// Appends fields that commas or blanks divide, as in case control.
  void append_words(std::string_view words);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string_view where() const { return where_; }
  /// The last field that is not blank.
  [[nodiscard]] int last() const;
  [[nodiscard]] std::string_view text(int field) const {
    return field <= static_cast<int>(fields_.size()) ? fields_[field - 1].text : std::string_view();
  }
  [[nodiscard]] bool blank(int field) const { return text(field).empty(); }
  [[nodiscard]] bool is_integer(int field) const { return to_integer(text(field)).has_value(); }
  [[nodiscard]] std::string word(int field) const { return capitals(text(field)); }
  [[nodiscard]] Id integer(int field) const;
  [[nodiscard]] Id integer(int field, Id if_blank) const {
    return blank(field) ? if_blank : integer(field);
  }
  [[nodiscard]] double real(int field, double if_blank = 0) const;
  [[nodiscard]] double positive(int field) const;
  [[nodiscard]] Triple triple(int first) const {
    return {real(first), real(first + 1), real(first + 2)};
  }
  /// Whether any of the numbers from `first` to `final` differs from zero.
  [[nodiscard]] bool any(int first, int final) const;
  /// Digits such as 1246. Zero or a blank names none.
  [[nodiscard]] Motions motions(int field) const;
  /// The ids from `first` to `final`, as inclusive ranges: THRU joins two, and others stand alone.
  [[nodiscard]] std::vector<std::array<Id, 2>> ranges(int first, int final) const;
  /// Of a field that is not blank.
  [[nodiscard]] Token token(int field) const;
  [[nodiscard]] bool same_as(const Card& other) const;

  /// `problem` continues a sentence that begins with the card's name and id.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail(int field, std::string_view expected) const;

 private:
  struct Field {
    std::string_view text, whole;
    int width = 0;  ///< Zero in free format.
  };
  void append_free(std::string_view line, std::size_t count);

  const Sources* sources_;
  std::string_view name_, where_;
  std::vector<Field> fields_;
};

}  // namespace fieldcast::decks::nastran
