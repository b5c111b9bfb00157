#include "core/section.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/json_text.hpp"
#include "core/table.hpp"
#include "core/text_file.hpp"

namespace fieldcast {

struct Setting::Document {
  std::filesystem::path file;
  toml::table root;
  /// For each table opened, the keys asked for, and in which order.
  std::map<const void*, std::map<std::string, std::size_t, std::less<>>> asked;
  std::map<const void*, int> ranks;  ///< The order of values from JSON, which have no lines.
};

namespace {

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

/// toml++ bounds the nesting of brackets, but recurses through a key such as a.b.c without limit.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int most_parts = 1000;
  Place place{file, 1};
  int parts = 1;
  char before = 0;
  for (const char letter : text) {
    if (letter == '\n') ++place.line;
    if (std::string_view("\n=,*(").find(letter) != std::string_view::npos) parts = 1;
    if (letter == '.' && before != '.' && ++parts > most_parts)
      throw InputError(place, "has a key of more than {} parts. Flatten it.", most_parts);
    before = letter;
  }
}

/// No key takes one, and the canonical text would not be JSON.
void refuse_non_finite(const toml::node& node, const std::string& file) {
  if (node.is_floating_point() && !std::isfinite(node.value_or(0.0)))
    throw InputError({file, static_cast<int>(node.source().begin.line)},
                     "has {}. Write a finite number.", node.value_or(0.0));
  if (const auto* table = node.as_table())
    for (const auto& entry : *table) refuse_non_finite(entry.second, file);
  if (const auto* list = node.as_array())
    for (const auto& item : *list) refuse_non_finite(item, file);
}

/// Hands `add` the TOML node for `value`. It returns the node in its final place.
void convert_json(const Json& value, std::map<const void*, int>& ranks, const Place& place,
                  const std::function<toml::node&(toml::node&&)>& add) {
  const auto added = [&](toml::node&& node) -> toml::node& {
    toml::node& placed = add(std::move(node));
    ranks.emplace(&placed, static_cast<int>(ranks.size()));
    return placed;
  };
  if (value.is_object()) {
    auto& table = *added(toml::table()).as_table();
    for (const auto& item : value.items())
      convert_json(item.value(), ranks,
                   {place.file, 0, place.key + (place.key.empty() ? "" : ".") + item.key()},
                   [&](toml::node&& node) -> toml::node& {
                     return table.insert(item.key(), std::move(node)).first->second;
                   });
  } else if (value.is_array()) {
    auto& list = *added(toml::array()).as_array();
    for (const auto& item : value)
      convert_json(item, ranks, place, [&](toml::node&& node) -> toml::node& {
        list.push_back(std::move(node));
        return list.back();
      });
  } else if (value.is_string()) {
    added(toml::value(value.get<std::string>()));
  } else if (value.is_boolean()) {
    added(toml::value(value.get<bool>()));
  } else if (value.is_number_integer() && std::abs(value.get<double>()) < 0x1p63) {
    added(toml::value(value.get<std::int64_t>()));
  } else if (value.is_number()) {
    added(toml::value(value.get<double>()));
  } else {
    throw InputError(place, "is null. Give it a value, or leave it out.");
  }
}

}  // namespace

Setting::Setting(std::shared_ptr<Document> document, const void* node, std::string key)
    : document_(std::move(document)), node_(node), key_(std::move(key)) {}

Setting Setting::child(const void* node, std::string key) const {
  auto setting = *this;
  setting.node_ = node;
  setting.key_ = std::move(key);
  return setting;
}

Section Setting::document() const {
  Setting root(document_, static_cast<const toml::node*>(&document_->root), "");
  root.tracked_ = false;
  return Section(std::move(root));
}

Setting Setting::read_by(Interpreter interpreter) const {
  auto setting = *this;
  setting.interpreter_ = std::move(interpreter);
  return setting;
}

Setting::Meaning Setting::meaning() const {
  return interpreter_ ? interpreter_(read_by({})) : as_node(node_).as_string()->get();
}

Place Setting::place() const {
  return {document_->file.string(), static_cast<int>(as_node(node_).source().begin.line), key_};
}

void Setting::expected(std::string_view what) const {
  const std::string found = is_section() ? "a table" : is_list() ? "a list" : canonical();
  throw InputError(place(), "is {}. Write {}.", found, what);
}

bool Setting::is_text() const {
  return as_node(node_).is_string() && std::holds_alternative<std::string>(meaning());
}
bool Setting::is_list() const { return as_node(node_).is_array(); }
bool Setting::is_section() const { return as_node(node_).is_table(); }

double Setting::number() const {
  if (is_text())
    expected(interpreter_ ? "a number, or a number and its unit"
                          : "a number, without quotes or unit");
  const auto value =
      as_node(node_).is_string() ? std::get<double>(meaning()) : as_node(node_).value<double>();
  if (!value || !std::isfinite(*value)) expected("a finite number");
  return *value;
}

double Setting::positive_number() const {
  if (number() <= 0) expected("a number above zero");
  return number();
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
  const auto& node = as_node(node_);
  // toml++ would cast a larger one without looking.
  const bool fits =
      node.is_integer() || (node.is_number() && std::abs(node.value_or(0.0)) < 0x1p63);
  const auto value = fits ? node.value<std::int64_t>() : std::nullopt;
  if (!value || *value < least || *value > most)
    expected(fmt::format("a whole number from {} to {}{}", least, most,
                         is_text() ? ", without quotes" : ""));
  return *value;
}

bool Setting::flag() const {
  if (!as_node(node_).is_boolean()) expected("true or false");
  return as_node(node_).as_boolean()->get();
}

std::string Setting::text() const {
  if (!is_text()) expected("text in quotes");
  return std::get<std::string>(meaning());
}

std::string Setting::choice(const std::vector<std::string>& choices) const {
  if (std::ranges::count(choices, text()) == 0)
    throw InputError(place(), "'{}' is not known. {}", text(), suggest(text(), choices));
  return text();
}

std::filesystem::path Setting::file() const {
  auto path = document_->file.parent_path() / text();
  std::error_code too_long;
  if (!is_regular_file(path, too_long)) {
    const bool as_on_windows = text().find_first_of("\\\b\f\n\r\t") != std::string::npos;
    throw InputError(place(), "there is no file '{}'. Give its path relative to {}{}.",
                     path.string(), document_->file.filename().string(),
                     as_on_windows ? ", with '/' between folders" : "");
  }
  return path;
}

std::vector<Setting> Setting::list() const {
  if (!is_list()) expected("a list in square brackets");
  std::vector<Setting> items;
  for (const auto& item : *as_node(node_).as_array())
    items.push_back(child(&item, fmt::format("{}[{}]", key_, items.size() + 1)));
  return items;
}

std::vector<Setting> Setting::list(std::size_t size) const {
  if (!is_list()) expected(fmt::format("a list of {} values in square brackets", size));
  auto items = list();
  if (items.size() != size)
    throw InputError(place(), "has {} values. Write {}.", items.size(), size);
  return items;
}

Section Setting::section() const {
  if (!is_section())
    expected(document_->ranks.empty() ? fmt::format("a table: [{}] or {{ key = value }}", key_)
                                      : "an object, in braces");
  return Section(*this);
}

std::string Setting::canonical() const {
  std::ostringstream text;
  text << toml::json_formatter(as_node(node_), toml::format_flags::quote_dates_and_times);
  // The formatter escapes a character beyond U+FFFF as TOML does. JSON needs a surrogate pair.
  auto json = text.str();
  for (auto at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2))
    if (json[at + 1] == 'U') {
      const auto code = std::stoul(json.substr(at + 2, 8), nullptr, 16) - 0x10000;
      json.replace(at, 10,
                   fmt::format("\\u{:X}\\u{:X}", 0xD800 + code / 1024, 0xDC00 + code % 1024));
    }
  return json;
}

Section::Section(Setting self) : self_(std::move(self)) {
  if (self_.tracked_) self_.document_->asked.try_emplace(self_.node_);
}

Section Section::untracked() const {
  auto section = *this;
  section.self_.tracked_ = false;
  return section;
}

Section Section::read(const std::filesystem::path& file) { return parse(read_text(file), file); }

Section Section::parse(std::string_view text, const std::filesystem::path& file) {
  auto document = std::make_shared<Setting::Document>();
  document->file = file;
  try {
    // No TOML starts with a brace, and a study that the program derives from another is JSON.
    if (same_but_for_case(file.extension().string(), ".json") || text.starts_with('{')) {
      const auto json = parse_json(text, file.string());
      if (!json.is_object()) throw InputError({file.string()}, "must hold one object, in braces.");
      convert_json(json, document->ranks, {file.string()},
                   [&](toml::node&&) -> toml::node& { return document->root; });
    } else {
      refuse_deep_keys(text, file.string());
      document->root = toml::parse(text);
      refuse_non_finite(document->root, file.string());
    }
  } catch (const toml::parse_error& error) {
    throw InputError({file.string(), static_cast<int>(error.source().begin.line)},
                     "{}. Correct this line: the file is TOML, saved as UTF-8.",
                     error.description());
  }
  const toml::node* root = &document->root;
  return Section({std::move(document), root, ""});
}

std::optional<Setting> Section::find(std::string_view key) const {
  if (self_.tracked_) {
    auto& asked = self_.document_->asked[self_.node_];
    if (!asked.contains(key)) asked.emplace(key, asked.size());
  }
  const toml::node* child = as_node(self_.node_).as_table()->get(key);
  if (child == nullptr) return std::nullopt;
  return self_.child(child, fmt::format("{}{}{}", self_.key_, self_.key_.empty() ? "" : ".", key));
}

Setting Section::at(std::string_view key) const {
  if (auto setting = find(key)) return *setting;
  const std::vector<std::string> wanted{std::string(key)};
  for (const auto& [name, setting] : children()) {
    if (self_.tracked_ && !self_.document_->asked[self_.node_].contains(name) &&
        !nearest_word(name, wanted).empty())
      throw InputError(setting.place(), "unknown key. {}", suggest(name, wanted));
  }
  throw InputError(place(), "'{}' is missing. Add it.", key);
}

std::vector<Section> Section::sections(std::string_view key) const {
  std::vector<Section> tables;
  if (const auto setting = find(key)) {
    if (!setting->is_list())
      setting->expected(fmt::format("[[{}]], with double brackets", setting->key_));
    for (const auto& item : setting->list()) tables.push_back(item.section());
  }
  return tables;
}

std::vector<std::pair<std::string, Setting>> Section::children() const {
  std::vector<std::pair<std::string, Setting>> all;
  const std::string prefix = self_.key_.empty() ? "" : self_.key_ + ".";
  for (const auto& [key, child] : *as_node(self_.node_).as_table()) {
    const std::string name(key.str());
    all.emplace_back(name, self_.child(&child, prefix + name));
  }
  std::stable_sort(all.begin(), all.end(), [&](const auto& a, const auto& b) {
    const auto& ranks = self_.document_->ranks;
    if (!ranks.empty()) return ranks.at(a.second.node_) < ranks.at(b.second.node_);
    return as_node(a.second.node_).source().begin < as_node(b.second.node_).source().begin;
  });
  return all;
}

std::vector<std::pair<std::string, Setting>> Section::entries() const {
  auto all = children();
  for (const auto& entry : all) static_cast<void>(find(entry.first));
  return all;
}

void Section::reject_unknown_keys() const {
  if (!self_.tracked_) return;
  const auto& asked = self_.document_->asked;
  for (const auto& [name, setting] : children()) {
    if (const auto& keys = asked.at(self_.node_); !keys.contains(name)) {
      std::vector<std::string> known(keys.size());
      for (const auto& [key, rank] : keys) known[rank] = key;
      throw InputError(setting.place(), "unknown key. {}", suggest(name, known));
    }
    for (const auto& item : setting.is_list() ? setting.list() : std::vector{setting})
      if (asked.contains(item.node_)) item.section().reject_unknown_keys();
  }
}

}  // namespace fieldcast
