#include "decks/wind/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

namespace fieldcast::decks::wind {

/// A flat list of items, in which an alias is only an index. So no file, however it nests them,
/// takes more room than its text.
struct Yaml::Document final : YAML::EventHandler {
  enum class Kind { null, scalar, list, map };
  struct Item {
    Kind kind;
    std::string_view rest;  ///< The file, from where the item starts.
    std::string text;
    std::vector<int> children;  ///< Those of a map are its keys and values in turn.
  };
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  Document(const Sources& its_sources, std::string_view its_text)
      : sources(its_sources), text(its_text) {}

  [[nodiscard]] std::string_view from(const Mark& mark) const {
    return text.substr(std::min<std::size_t>(std::max(mark.pos, 0), text.size()));
  }

  void add(Kind kind, const Mark& mark, Anchor anchor, const std::string& value = {}) {
    constexpr std::size_t deepest = 100;
    if (open.size() > deepest)
      throw InputError(sources.place(from(mark)), "is nested over {} deep. Check its brackets.",
                       deepest);
    const int index = static_cast<int>(items.size());
    items.push_back({kind, from(mark), value});
    if (anchor != YAML::NullAnchor) anchors[anchor] = index;
    if (!open.empty()) items[open.back()].children.push_back(index);
    if (kind == Kind::list || kind == Kind::map) open.push_back(index);
    // A parser that makes items without reading on would never end.
    if (items.size() > 2 * text.size() + 2)
      throw InputError(sources.place(from(mark)), "is not valid YAML. Correct it.");
  }

  void OnDocumentStart(const Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, Anchor anchor) override { add(Kind::null, mark, anchor); }
  void OnAlias(const Mark& mark, Anchor anchor) override {
    if (open.empty() || !anchors.contains(anchor)) return add(Kind::null, mark, YAML::NullAnchor);
    items[open.back()].children.push_back(anchors[anchor]);
  }
  void OnScalar(const Mark& mark, const std::string&, Anchor anchor,
                const std::string& value) override {
    add(Kind::scalar, mark, anchor, value);
  }
  void OnSequenceStart(const Mark& mark, const std::string&, Anchor anchor, Style) override {
    add(Kind::list, mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string&, Anchor anchor, Style) override {
    add(Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { open.pop_back(); }
  void OnMapEnd() override { open.pop_back(); }

  const Sources& sources;
  std::string_view text;
  std::vector<Item> items;
  std::vector<int> open;
  std::map<Anchor, int> anchors;
};

Yaml Yaml::parse(const Sources& sources, std::string_view text) {
  if (text.size() > most_bytes)
    throw InputError({sources.place(text).file},
                     "is larger than {} MiB, which is the limit for YAML. Remove its airfoils.",
                     most_bytes >> 20);
  const auto document = std::make_shared<Document>(sources, text);
  try {
    std::istringstream stream{std::string(text)};
    YAML::Parser(stream).HandleNextDocument(*document);
  } catch (const YAML::Exception& error) {
    throw InputError(sources.place(document->from(error.mark)),
                     "is not valid YAML: {}. Correct it.", error.msg);
  }
  if (document->items.empty()) document->items.push_back({Document::Kind::null, text});
  return {document, 0, ""};
}

std::optional<Yaml> Yaml::find(std::string_view keys) const {
  const auto& items = document_->items;
  const auto& item = items[index_];
  if (item.kind != Document::Kind::map)
    throw InputError(place(), "has no keys. Write them out here; !include is not read.");
  const auto key = keys.substr(0, keys.find('.'));
  int found = -1;
  for (std::size_t i = 0; i + 1 < item.children.size(); i += 2) {
    const auto& name = items[item.children[i]].text;
    if (name == "<<")
      throw InputError(place(), "merges another map with '<<'. Write its keys out here.");
    if (name == key) found = item.children[i + 1];
  }
  if (found < 0 || items[found].kind == Document::Kind::null) return std::nullopt;
  Yaml child(document_, found, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key));
  if (key.size() == keys.size()) return child;
  return child.find(keys.substr(key.size() + 1));
}

Yaml Yaml::at(std::string_view keys) const {
  if (auto found = find(keys)) return *std::move(found);
  throw InputError(place(), "has no '{}'. Add it.", keys);
}

bool Yaml::is_list() const { return document_->items[index_].kind == Document::Kind::list; }

std::vector<Yaml> Yaml::items() const {
  if (!is_list()) throw InputError(place(), "is not a list. Give one, such as [0.0, 1.0].");
  const auto& children = document_->items[index_].children;
  std::vector<Yaml> list;
  list.reserve(children.size());
  for (const int child : children)
    list.push_back({document_, child, fmt::format("{}[{}]", path_, list.size() + 1)});
  return list;
}

const std::string& Yaml::text() const {
  const auto& item = document_->items[index_];
  if (item.kind != Document::Kind::scalar)
    throw InputError(place(), "is not a single value. Give one.");
  return item.text;
}

Token Yaml::token(Sign sign) const {
  auto rest = document_->items[index_].rest;
  const auto skip_to = [&](std::size_t next) { rest.remove_prefix(std::min(next, rest.size())); };
  // An item starts at its anchor, tag or quote.
  while (rest.starts_with('&') || rest.starts_with('!')) {
    skip_to(rest.find_first_of(" \t\r\n"));
    skip_to(rest.find_first_not_of(" \t\r\n"));
  }
  skip_to(rest.find_first_not_of("\"'"));
  if (!rest.starts_with(text())) throw InputError(place(), "is not a plain number. Give one.");
  return read_number(document_->sources, rest.substr(0, text().size()), path_, sign);
}

std::string_view Yaml::where() const { return document_->items[index_].rest.substr(0, 1); }

Place Yaml::place() const {
  Place found = document_->sources.place(where());
  found.key = path_;
  return found;
}

}  // namespace fieldcast::decks::wind
