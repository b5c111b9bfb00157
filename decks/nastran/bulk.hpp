#pragma once

#include "decks/nastran/card.hpp"

namespace fieldcast::decks::nastran {

/// A deck's lines without blank ones or comments, and with its includes in place.
struct Lines {
  std::vector<std::string_view> executive, case_control, bulk;
  bool cut_short = false;  ///< Whether a refused part, and all after it, was left unread.
};
[[nodiscard]] Lines read_lines(std::string_view text, Sources& sources);

/// The bulk data by the names of its cards, which are split into fields only when they are visited.
/// Each `names` is a list with spaces between.
class Bulk {
 public:
  using Visit = std::function<void(const Card&)>;
  /// Where a card stands, from which it can be read again.
  struct Entry {
    std::string_view name;
    int line = 0;
  };

  Bulk(std::vector<std::string_view> lines, Sources& sources);

  void each(std::string_view names, const Visit& visit) const;
  /// The same for cards whose first field is a unique id. An exact repetition is passed over.
  void each_unique(std::string_view names, const Visit& visit) const;
  /// The cards by their first field, which several may share.
  [[nodiscard]] std::map<Id, std::vector<Entry>> sets(std::string_view names) const;
  /// The cards by their first field, which is unique among them all.
  [[nodiscard]] std::map<Id, Entry> index(std::string_view names) const;
  [[nodiscard]] Card card(const Entry& entry) const;
  [[nodiscard]] std::size_t count(std::string_view names) const;
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  void load(const Entry& entry, Card& card) const;
  void each_entry(std::string_view names,
                  const std::function<void(const Entry&, const Card&)>& visit) const;
  void require_same(const Entry& earlier, const Card& later) const;
  /// Moves each of these continuation lines to the line that ends with its label.
  void rejoin(const std::vector<int>& strays);

  const Sources& sources_;
  std::vector<std::string_view> lines_;
  std::vector<int> next_;  ///< The line that continues each, or -1.
  std::map<std::string, std::vector<int>, std::less<>> first_lines_;
};

}  // namespace fieldcast::decks::nastran
