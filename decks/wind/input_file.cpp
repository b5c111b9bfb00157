#include "decks/wind/input_file.hpp"

#include <algorithm>

#include "core/files.hpp"

namespace fieldcast::decks::wind {
namespace {

std::string_view take_input_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

Row input_words(std::string_view line, std::size_t most) {
  constexpr std::string_view separators = " \t\r,;";
  Row words;
  while (words.size() < most) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(separators)));
    if (line.empty() || line[0] == '!' || line[0] == '#' || line[0] == '%') break;
    const bool quoted = line[0] == '"' || line[0] == '\'';
    const auto ends = quoted ? line.substr(0, 1) : separators;
    line.remove_prefix(quoted ? 1 : 0);
    words.push_back(line.substr(0, line.find_first_of(ends)));
    line.remove_prefix(std::min(line.size(), words.back().size() + 1));
  }
  return words;
}

std::string setting_key(std::string_view name) {
  std::string key = lower_case(name.substr(0, name.find('-')));
  std::erase_if(key, [](char c) { return c == '(' || c == ')'; });
  return key;
}

bool is_table_row(const Row& row) {
  return parse_number(row[0]) && (row.size() == 1 || parse_number(row[1]));
}

}  // namespace

bool has_setting(std::string_view text, std::string_view name) {
  const auto key = setting_key(name);
  for (text = text.substr(0, 1 << 15); !text.empty();)
    if (const auto words = input_words(take_input_line(text), 2);
        words.size() == 2 && setting_key(words[1]) == key && parse_number(words[0]))
      return true;
  return false;
}

std::optional<std::string_view> include_if_present(Deck& deck, std::string_view name) {
  const auto folder = deck.sources.files()[0].path.parent_path();
  std::string portable(name);
  std::ranges::replace(portable, '\\', '/');
  if (names_a_file(folder / portable)) return deck.sources.include(name, name);
  const auto bare = name.substr(portable.rfind('/') + 1);
  if (!names_a_file(folder / bare)) return std::nullopt;
  deck.notes.push_back(
      fmt::format("'{}' is missing, so the file of that name beside the deck is read.", name));
  return deck.sources.include(bare, name);
}

std::string_view include_named(Deck& deck, std::string_view name) {
  const auto text = include_if_present(deck, name);
  return text ? *text : deck.sources.include(name, name);
}

InputFile::InputFile(Sources& sources, std::string_view text) : sources_(sources), text_(text) {
  constexpr int title_lines = 2;
  constexpr std::size_t most_words = 32;
  for (std::size_t line = 0; !text.empty(); ++line) {
    auto words = input_words(take_input_line(text), most_words);
    if (words.empty()) continue;
    if (line >= title_lines && words.size() > 1 && !parse_number(words[1]))
      settings_.emplace(setting_key(words[1]), rows_.size());
    rows_.push_back(std::move(words));
  }
}

const Row* InputFile::find(std::string_view name, int skipped) const {
  for (auto [each, end] = settings_.equal_range(setting_key(name)); each != end; ++each)
    if (skipped-- == 0) return &rows_[each->second];
  return nullptr;
}

const Row& InputFile::at(std::string_view name) const {
  if (const auto* row = find(name)) return *row;
  throw InputError({sources_.place(text_).file},
                   "has no setting {}. Add a line with its value and then its name.", name);
}

Token InputFile::number(std::string_view name, Sign sign) const {
  return read_number(sources_, at(name)[0], name, sign);
}

double InputFile::optional_number(std::string_view name) const {
  return find(name) ? number(name).number : 0;
}

int InputFile::whole(std::string_view name, int lowest, int highest) const {
  return read_whole(sources_, at(name)[0], name, lowest, highest);
}

Value InputFile::parameter(const std::string& name, Sign sign) const {
  return sources_.parameter(name, number(name, sign));
}

bool InputFile::flag(std::string_view name) const {
  if (!find(name)) return false;
  const auto word = lower_case(at(name)[0]);
  return word.starts_with('t') || word.starts_with(".t");
}

const Row& InputFile::heading(std::string_view first_column) const {
  const auto key = lower_case(first_column);
  for (const auto& row : rows_)
    if (lower_case(row[0]) == key) return row;
  throw InputError({sources_.place(text_).file},
                   "has no table whose first column is {}. Restore its heading.", first_column);
}

std::span<const Row> InputFile::table(const Row* count, std::size_t columns,
                                      const Row* heading) const {
  if (!count) return {};
  const auto name = (*count)[1];
  const std::size_t size = read_whole(sources_, (*count)[0], name);
  auto rest = std::span(rows_).subspan((heading ? heading : count) - rows_.data() + 1);
  for (int skipped = 0; skipped < 3 && !rest.empty() && !parse_number(rest[0][0]); ++skipped)
    rest = rest.subspan(1);
  for (std::size_t i = 0; i < size; ++i) {
    if (i == rest.size() || !is_table_row(rest[i]))
      throw InputError(sources_.place(name),
                       "{} is {}, but its table ends after {} rows. Make them agree.", name, size,
                       i);
    if (rest[i].size() < columns)
      throw InputError(sources_.place(rest[i][0]),
                       "has {} values, but a row of the table of {} needs {}. Add the others.",
                       rest[i].size(), name, columns);
  }
  if (size < rest.size() && is_table_row(rest[size]))
    throw InputError(sources_.place(name),
                     "{} is {}, but its table has more rows. Make them agree.", name, size);
  return rest.first(size);
}

}  // namespace fieldcast::decks::wind
