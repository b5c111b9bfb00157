#include "decks/abaqus/cards.hpp"

#include <charconv>
#include <cmath>

namespace fieldcast::decks::abaqus {
namespace {

/// CalculiX passes over a slip of the keyboard before a deck's opening comment.
bool is_stray_comment(std::string_view line) { return line.find("**") == 1; }

std::string_view pop_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

void split_at_commas(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') quoted = !quoted;
    if (line[i] != ',' || quoted) continue;
    fields.push_back(trimmed(line.substr(start, i - start)));
    start = i + 1;
  }
  fields.push_back(trimmed(line.substr(start)));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

/// CalculiX allows a comma at the end of a keyword line that data follow, so a comma alone does not
/// prove that the line goes on.
bool holds_options(std::string_view line) {
  return !line.starts_with('*') &&
         (line.find('=') != std::string_view::npos ||
          is_among(name_of(line.substr(0, line.find(','))),
                   "GENERATE INTERNAL UNSORTED NLGEOM PERTURBATION COMPOSITE SYMMETRIC DIRECT "
                   "RAYLEIGH FIXED"));
}

Card parse_keyword_line(std::string_view line, std::string_view& rest) {
  Card card;
  card.where = line.substr(0, line.find(','));
  card.keyword = name_of(card.where.substr(1));
  line.remove_prefix(card.where.size());
  for (std::vector<std::string_view> fields;;) {
    split_at_commas(line, fields);
    for (const auto field : fields) {
      if (field.empty()) continue;
      const auto name = field.substr(0, field.find('='));
      const auto value = field.substr(std::min(field.size(), name.size() + 1));
      card.options.push_back({name_of(name), trimmed(value), field});
    }
    auto after = rest;
    if (!line.ends_with(',') || !holds_options(line = pop_line(after))) return card;
    rest = after;
  }
}

void append_cards(std::string_view text, Sources& sources, std::vector<Card>& cards) {
  const char* run = text.data();
  const auto end_run = [&](const char* end) {
    if (!cards.empty() && end != run) cards.back().data.emplace_back(run, end - run);
  };
  while (!text.empty()) {
    const char* start = text.data();
    const auto line = pop_line(text);
    if (line.starts_with("**") || line.empty()) continue;
    if (!line.starts_with('*')) {
      if (!cards.empty() || is_stray_comment(line)) continue;
      throw InputError(sources.place(line),
                       "has data before any keyword. Start a comment with two stars.");
    }
    end_run(start);
    Card card = parse_keyword_line(line, text);
    run = text.data();
    const auto* input = card.find("INPUT");
    auto file = input ? input->value : std::string_view();
    if (file.size() > 1 && file.starts_with('"')) file = file.substr(1, file.size() - 2);
    if (card.keyword != "INCLUDE")
      cards.push_back(std::move(card));
    else if (file.empty())
      throw InputError(sources.place(line), "*INCLUDE names no file. Add INPUT=.");
    if (!file.empty()) append_cards(sources.include(file, line), sources, cards);
  }
  end_run(text.data());
}

template <typename Number>
std::optional<Number> parse_whole_field(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) return {};
  return number;
}

}  // namespace

const Card::Option* Card::find(std::string_view name) const {
  for (const auto& option : options)
    if (option.name == name || (option.name.size() > 2 && name.starts_with(option.name))) {
      option.used = true;
      return &option;
    }
  return nullptr;
}

std::string Card::get(std::string_view name, std::string_view otherwise) const {
  const auto* option = find(name);
  return option ? name_of(option->value) : std::string(otherwise);
}

void Card::ignore(std::initializer_list<std::string_view> names) const {
  for (const auto name : names) find(name);
}

void Card::ignore_all() const {
  used = true;
  for (const auto& option : options) option.used = true;
}

std::string Card::title() const { return capitals(trimmed(where)); }

bool Rows::next(Row& row) {
  while (!rest_.empty() || !runs_.empty()) {
    if (rest_.empty()) {
      rest_ = runs_.front();
      runs_ = runs_.subspan(1);
    }
    row.text = pop_line(rest_);
    if (row.text.starts_with("**")) continue;
    split_at_commas(row.text, row.fields);
    if (keep_blank_ || !row.fields.empty()) return true;
  }
  return false;
}

std::vector<Row> rows_of(const Card& card, std::size_t least, bool keep_blank) {
  std::vector<Row> all;
  Row row;
  for (Rows rows(card, keep_blank); rows.next(row);) all.push_back(row);
  if (all.size() < least) all.resize(least, Row{card.where});
  return all;
}

std::vector<Card> read_cards(std::string_view text, Sources& sources) {
  std::vector<Card> cards;
  append_cards(text, sources, cards);
  return cards;
}

bool starts_with_a_card(std::string_view text) {
  while (!text.empty()) {
    const auto line = pop_line(text);
    if (line.empty() || line.starts_with("**") || is_stray_comment(line)) continue;
    const auto name = name_of(line.substr(0, 80));
    return name.size() > 1 && name[0] == '*' && name[1] >= 'A' && name[1] <= 'Z';
  }
  return false;
}

std::string name_of(std::string_view text) {
  std::string name;
  bool quoted = false;
  for (const char c : text) {
    if (c == '"')
      quoted = !quoted;
    else if (quoted || !is_padding(c))
      name += c;
  }
  return capitals(name);
}

std::optional<double> parse_number(std::string_view field) {
  auto number = parse_whole_field<double>(field);
  if (std::array<char, 64> copy{}; !number && field.size() <= copy.size()) {
    std::ranges::transform(field, copy.begin(),
                           [](char c) { return c == 'd' || c == 'D' ? 'e' : c; });
    number = parse_whole_field<double>({copy.data(), field.size()});
  }
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view field) {
  return parse_whole_field<std::int64_t>(field);
}

}  // namespace fieldcast::decks::abaqus
