#include "decks/readers.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/table.hpp"
#include "decks/simplify.hpp"

namespace fieldcast::decks {

namespace {

const Format* format_of(std::string_view text) {
  for (const auto* format :
       {&subdyn_format, &elastodyn_format, &windio_format, &abaqus_format, &nastran_format})
    if (format->recognises(text)) return format;
  return nullptr;
}

}  // namespace

bool is_deck(const std::filesystem::path& path) {
  const auto is_named = [&](const char* extension) {
    return same_but_for_case(path.extension().string(), extension);
  };
  if (std::ranges::any_of(std::array{".inp", ".bdf", ".dat", ".nas", ".yaml", ".yml"}, is_named))
    return true;
  return !is_named(".toml") && !is_named(".json") && names_a_file(path) &&
         format_of(read_file(path)) != nullptr;
}

Deck read_deck(const std::filesystem::path& path) {
  Deck deck;
  const auto text = deck.sources.open(path);
  if (const auto* format = format_of(text)) {
    try {
      format->read(text, deck);
    } catch (const InputError& fault) {
      // What is unsupported may be the cause of what seems to be a fault.
      throw InputError({}, "{}{}", fault.what(), deck.sources.unsupported_so_far());
    }
    simplify(deck);
    return deck;
  }
  throw InputError(
      {path.string()},
      "is not a deck of Abaqus, CalculiX or Nastran, nor a SubDyn, ElastoDyn or windIO "
      "file. Name the main input file of the model.");
}

std::shared_ptr<const Deck> shared_deck(const std::filesystem::path& path) {
  static std::shared_ptr<const Deck> last;
  const auto is_unchanged = [](const Sources::File& file) {
    return read_file(file.path) == file.text;
  };
  if (!last || last->sources.files()[0].path != path ||
      !std::ranges::all_of(last->sources.files(), is_unchanged))
    last = std::make_shared<const Deck>(read_deck(path));
  return last;
}

}  // namespace fieldcast::decks
