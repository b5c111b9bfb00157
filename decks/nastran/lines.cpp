#include <algorithm>
#include <utility>

#include "decks/nastran/bulk.hpp"

namespace fieldcast::decks::nastran {
namespace {

bool begins_with_word(std::string_view line, std::string_view word) {
  return line.size() >= word.size() && (line[0] & ~0x20) == word[0] &&
         (line[1] & ~0x20) == word[1] && capitals(line.substr(0, word.size())) == word &&
         (line.size() == word.size() ||
          std::string_view(" \t,*'\"\x1A").find(line[word.size()]) != line.npos);
}

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

class LineGatherer {
 public:
  explicit LineGatherer(Sources& sources) : sources_(sources) {}

  void gather(std::string_view text) {
    while (!text.empty() && !ended_) {
      const auto rest = text;
      auto line = take_line(text);
      line = line.substr(0, line.find('$'));
      if (line.ends_with('\r')) line.remove_suffix(1);
      const auto words = trimmed(line);
      if (words.empty() || words.starts_with('#') || words.starts_with("//") || words[0] == '\x1A')
        continue;
      if (begins_with_word(words, "INCLUDE")) {
        text = rest.substr(words.data() - rest.data() + 7);
        const auto name = take_file_name(text, words);
        gather(sources_.include(name, words));
      } else if (begins_with_word(words, "ENDDATA")) {
        ended_ = true;
      } else if (!in_bulk_ && begins_with_word(words, "CEND")) {
        executive_end_ = words;
        lines_.executive.insert(lines_.executive.end(), lines_.bulk.begin(), lines_.bulk.end());
        lines_.bulk.clear();
      } else if (begins_with_word(words, "BEGIN")) {
        begin_part(words);
      } else {
        lines_.bulk.push_back(line);
      }
    }
  }

  Lines finish() {
    if (!in_bulk_ && !executive_end_.empty())
      throw InputError(sources_.place(executive_end_),
                       "CEND has no BEGIN BULK after it. Add that line before the bulk data.");
    return std::move(lines_);
  }

 private:
  /// A quoted name may run over several lines.
  std::string take_file_name(std::string_view& text, std::string_view where) const {
    text.remove_prefix(std::min(text.find_first_not_of(" \t,"), text.size()));
    if (!text.starts_with('\'') && !text.starts_with('"')) {
      const auto line = take_line(text);
      return std::string(trimmed(line.substr(0, line.find('$'))));
    }
    const auto end = text.find(text[0], 1);
    if (end > 4096)
      throw InputError(sources_.place(where), "INCLUDE lacks its closing quote. Add it.");
    std::string name;
    for (auto quoted = text.substr(1, end - 1); !quoted.empty();)
      name += trimmed(take_line(quoted));
    text.remove_prefix(end);
    take_line(text);
    return name;
  }

  void begin_part(std::string_view words) {
    if (!in_bulk_) lines_.case_control = std::exchange(lines_.bulk, {});
    in_bulk_ = true;
    if (const auto part = capitals(trimmed(words.substr(5)));
        !part.starts_with("BULK") || part.find('=') != part.npos) {
      // Such a part numbers its nodes afresh, so it cannot be read as more of the same.
      sources_.refuse_in_mesh("BEGIN " + part.substr(0, part.find('=')).substr(0, 20), words);
      ended_ = lines_.cut_short = true;
    }
  }

  Sources& sources_;
  Lines lines_;  ///< Lines count as bulk data until CEND or BEGIN shows that they were not.
  std::string_view executive_end_;
  bool in_bulk_ = false, ended_ = false;
};

}  // namespace

Lines read_lines(std::string_view text, Sources& sources) {
  LineGatherer gatherer(sources);
  gatherer.gather(text);
  return gatherer.finish();
}

}  // namespace fieldcast::decks::nastran
