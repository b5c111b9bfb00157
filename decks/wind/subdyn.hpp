#pragma once

#include "decks/wind/input_file.hpp"

namespace fieldcast::decks::wind {

/// A table of SubDyn whose rows start with their numbers.
class NumberedTable {
 public:
  /// Messages call each row a `noun`.
  NumberedTable(const Sources& sources, std::span<const Row> rows, std::string_view noun);

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  /// The index of the row that this `word` of another table refers to.
  [[nodiscard]] int index(std::string_view word) const;
  /// Each row's index, by its number.
  [[nodiscard]] const std::map<int, int>& indices() const { return indices_; }

 private:
  const Sources& sources_;
  std::span<const Row> rows_;
  std::string_view noun_;
  std::map<int, int> indices_;
};

/// A row of the table of members.
struct Member {
  enum class Type { circular, rectangular, arbitrary, cable, rigid, spring };

  [[nodiscard]] bool is_beam() const { return type <= Type::arbitrary; }

  std::string name;
  Type type = Type::circular;
  std::array<int, 2> nodes{};
  std::array<std::string_view, 2> property_sets;  ///< The words that give their numbers.
  Axes axes = global_axes;                        ///< The third runs along a beam.
  double length = 0;
};

/// The setting that counts the rectangular sections, or null in a layout without them.
[[nodiscard]] const Row* rectangular_count(const InputFile& file);

/// Adds those `members` that are beams.
void add_subdyn_beams(const InputFile& file, std::span<const Member> members, Deck& deck);

/// Adds the cables, rigid links and springs. The deck must have its supports.
void add_subdyn_links(const InputFile& file, std::span<const Member> members, Deck& deck);

}  // namespace fieldcast::decks::wind
