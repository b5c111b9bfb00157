#include "decks/nastran/bulk.hpp"

#include <algorithm>
#include <unordered_map>

namespace fieldcast::decks::nastran {
namespace {

/// A mark's first column tells only the width of the fields.
std::string_view label_of(std::string_view mark) {
  return mark.starts_with('+') || mark.starts_with('*') ? trimmed(mark.substr(1)) : mark;
}

}  // namespace

Bulk::Bulk(std::vector<std::string_view> lines, Sources& sources)
    : sources_(sources), lines_(std::move(lines)), next_(lines_.size(), -1) {
  std::vector<int> strays;
  std::string_view latest_head;
  std::vector<int>* latest = nullptr;
  for (int i = 0; i < static_cast<int>(lines_.size()); ++i) {
    const auto line = lines_[i];
    const auto head = head_of(line);
    if (head.starts_with('=') || (head.size() < 8 && line.substr(0, 72).find("=,") != line.npos)) {
      sources.refuse_in_mesh("replication with =", line);
      sources.require_supported_mesh();  // The cards that it stands for would seem to be missing.
    }
    if (head.empty() || head[0] == '+' || head[0] == '*') {
      if (i == 0)
        throw InputError(sources.place(line),
                         "continues no card. Start the card's name in the first column.");
      next_[i - 1] = i;
      if (const auto label = label_of(head);
          !label.empty() && label != label_of(tail_of(lines_[i - 1])))
        strays.push_back(i);
      continue;
    }
    if (head != latest_head) {
      const auto name = capitals(trimmed(head.substr(0, head.find('*'))));
      if (name[0] < 'A' || name[0] > 'Z' || name.find_first_of(" \t") != name.npos)
        throw InputError(sources.place(line),
                         "'{}' is not the name of a card. Give the name eight columns or a comma "
                         "after it, or start a comment with $.",
                         head.substr(0, 20));
      latest = &first_lines_[name];
      latest_head = head;
    }
    latest->push_back(i);
  }
  if (!strays.empty()) rejoin(strays);
}

void Bulk::rejoin(const std::vector<int>& strays) {
  std::map<std::string, int> labelled;
  for (const int line : strays) labelled.emplace(capitals(label_of(head_of(lines_[line]))), line);
  std::vector<std::array<int, 2>> moves;
  for (int i = 0; i < static_cast<int>(lines_.size()); ++i) {
    const auto label = label_of(tail_of(lines_[i]));
    if (label.empty() || (next_[i] >= 0 && !std::ranges::binary_search(strays, next_[i]))) continue;
    if (const auto stray = labelled.extract(capitals(label))) moves.push_back({i, stray.mapped()});
  }
  // A label that nothing asks for stays with the line above it, as in today's Nastrans.
  for (const auto& [from, to] : moves) next_[to - 1] = -1;
  for (const auto& [from, to] : moves) next_[from] = to;

  std::vector<bool> reached(lines_.size());
  for (const auto& [name, firsts] : first_lines_)
    for (const int first : firsts)
      for (int line = first; line >= 0; line = next_[line]) reached[line] = true;
  for (const int line : strays)
    if (!reached[line])
      throw InputError(sources_.place(lines_[line]),
                       "continues no card. End the line that it continues with the same mark.");
}

void Bulk::load(const Entry& entry, Card& card) const {
  card.start(entry.name, lines_[entry.line]);
  for (int line = entry.line; line >= 0; line = next_[line]) card.append(lines_[line]);
}

Card Bulk::card(const Entry& entry) const {
  Card result(sources_);
  load(entry, result);
  return result;
}

void Bulk::each_entry(std::string_view names,
                      const std::function<void(const Entry&, const Card&)>& visit) const {
  Card current(sources_);
  while (!names.empty()) {
    const auto wanted = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(wanted.size() + 1, names.size()));
    const auto found = first_lines_.find(wanted);
    if (found == first_lines_.end()) continue;
    const auto& [name, firsts] = *found;
    for (const int line : firsts) {
      load({name, line}, current);
      visit({name, line}, current);
    }
  }
}

void Bulk::each(std::string_view names, const Visit& visit) const {
  each_entry(names, [&](const Entry&, const Card& current) { visit(current); });
}

void Bulk::require_same(const Entry& earlier, const Card& later) const {
  if (later.same_as(card(earlier))) return;
  const auto place = sources_.place(lines_[earlier.line]);
  later.fail(fmt::format("has the id of a different {} at {}:{}. Renumber or remove one of them.",
                         earlier.name, place.file, place.line));
}

void Bulk::each_unique(std::string_view names, const Visit& visit) const {
  // Ids nearly always rise, and those that do need no hashing.
  std::vector<std::pair<Id, int>> rising;
  std::unordered_map<Id, int> others;
  std::string_view name;
  each_entry(names, [&](const Entry& entry, const Card& current) {
    if (entry.name.data() != name.data()) {
      name = entry.name;
      rising.clear();
      others.clear();
    }
    const Id id = current.integer(1);
    if (rising.empty() || id > rising.back().first) {
      rising.emplace_back(id, entry.line);
    } else {
      const auto found = std::ranges::lower_bound(rising, std::pair(id, 0));
      const int first =
          found->first == id ? found->second : others.try_emplace(id, entry.line).first->second;
      if (first != entry.line) return require_same({name, first}, current);
    }
    visit(current);
  });
}

std::map<Id, std::vector<Bulk::Entry>> Bulk::sets(std::string_view names) const {
  std::map<Id, std::vector<Entry>> result;
  each_entry(names, [&](const Entry& entry, const Card& current) {
    result[current.integer(1)].push_back(entry);
  });
  return result;
}

std::map<Id, Bulk::Entry> Bulk::index(std::string_view names) const {
  std::map<Id, Entry> result;
  each_entry(names, [&](const Entry& entry, const Card& current) {
    if (const auto [found, is_new] = result.emplace(current.integer(1), entry); !is_new)
      require_same(found->second, current);
  });
  return result;
}

std::size_t Bulk::count(std::string_view names) const {
  std::size_t total = 0;
  for (const auto& [name, firsts] : first_lines_)
    if (is_among(name, names)) total += firsts.size();
  return total;
}

std::vector<std::string_view> Bulk::names() const {
  std::vector<std::string_view> result;
  result.reserve(first_lines_.size());
  for (const auto& [name, firsts] : first_lines_) result.emplace_back(name);
  return result;
}

}  // namespace fieldcast::decks::nastran
