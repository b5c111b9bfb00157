#pragma once

#include <memory>

#include "decks/deck.hpp"

namespace fieldcast::decks {

/// One format of deck. A reader throws InputError for a faulty deck, and records in its Sources
/// whatever is merely unsupported.
struct Format {
  bool (*recognises)(std::string_view text);
  /// `text` is that of the deck's main file, which is already open.
  void (*read)(std::string_view text, Deck& deck);
};

extern const Format abaqus_format, nastran_format, subdyn_format, elastodyn_format, windio_format;

/// Whether a file has the name of a deck or, unless it has that of a study, the content of one.
[[nodiscard]] bool is_deck(const std::filesystem::path& path);

/// Reads a deck, whose content tells its format.
[[nodiscard]] Deck read_deck(const std::filesystem::path& path);

/// The same, but the last deck is kept until one of its files changes. A study's translation and
/// its mesh so share one reading.
[[nodiscard]] std::shared_ptr<const Deck> shared_deck(const std::filesystem::path& path);

}  // namespace fieldcast::decks
