#include "core/section.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/files.hpp"
#include "core/json_text.hpp"

namespace fieldcast {

struct Setting::Document {
  std::filesystem::path file;
  toml::table root;
  std::map<const void*, std::vector<std::string>> asked;  ///< For each table opened.
  std::map<const void*, int> ranks;  ///< The order of values from JSON, which have no lines.
};

namespace {

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

bool contains(const std::vector<std::string>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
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

Place Setting::place() const {
  return {document_->file.string(), static_cast<int>(as_node(node_).source().begin.line), key_};
}

void Setting::expected(std::string_view what) const {
  const std::string found = is_section() ? "a table" : is_list() ? "a list" : canonical();
  throw InputError(place(), "is {}. Write {}.", found, what);
}

bool Setting::is_text() const { return as_node(node_).is_string(); }
bool Setting::is_list() const { return as_node(node_).is_array(); }
bool Setting::is_section() const { return as_node(node_).is_table(); }

double Setting::number() const {
  const auto value = as_node(node_).value<double>();
  if (!value || !std::isfinite(*value))
    expected(is_text() ? "a number, without quotes or unit" : "a finite number");
  return *value;
}

double Setting::positive_number() const {
  if (number() <= 0) expected("a number above zero");
  return number();
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
  const auto value = as_node(node_).value<std::int64_t>();
  if (!as_node(node_).is_number() || !value || *value < least || *value > most)
    expected(fmt::format("a whole number from {} to {}", least, most));
  return *value;
}

bool Setting::flag() const {
  if (!as_node(node_).is_boolean()) expected("true or false");
  return as_node(node_).as_boolean()->get();
}

std::string Setting::text() const {
  if (!is_text()) expected("text in quotes");
  return as_node(node_).as_string()->get();
}

std::string Setting::choice(const std::vector<std::string>& choices) const {
  if (!contains(choices, text()))
    throw InputError(place(), "'{}' is not known. {}", text(), suggest(text(), choices));
  return text();
}

std::filesystem::path Setting::file() const {
  auto path = document_->file.parent_path() / text();
  if (!std::filesystem::is_regular_file(path))
    throw InputError(place(), "there is no file '{}'. Give its path relative to {}.", path.string(),
                     document_->file.filename().string());
  return path;
}

std::vector<Setting> Setting::list() const {
  if (!is_list()) expected("a list in square brackets");
  std::vector<Setting> items;
  for (const auto& item : *as_node(node_).as_array())
    items.push_back({document_, &item, fmt::format("{}[{}]", key_, items.size() + 1)});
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
  return text.str();
}

Section::Section(Setting self) : self_(std::move(self)) {
  self_.document_->asked.try_emplace(self_.node_);
}

Section Section::read(const std::filesystem::path& file) { return parse(read_file(file), file); }

Section Section::parse(std::string_view text, const std::filesystem::path& file) {
  auto document = std::make_shared<Setting::Document>();
  document->file = file;
  try {
    if (file.extension() == ".json") {
      const auto json = parse_json(text, file.string());
      if (!json.is_object()) throw InputError({file.string()}, "must hold one object, in braces.");
      convert_json(json, document->ranks, {file.string()},
                   [&](toml::node&&) -> toml::node& { return document->root; });
    } else {
      document->root = toml::parse(text);
    }
  } catch (const toml::parse_error& error) {
    throw InputError({file.string(), static_cast<int>(error.source().begin.line)},
                     "{}. Correct this line: a study is TOML, saved as UTF-8.",
                     error.description());
  }
  const toml::node* root = &document->root;
  return Section({std::move(document), root, ""});
}

std::optional<Setting> Section::find(std::string_view key) const {
  auto& asked = self_.document_->asked[self_.node_];
  if (!contains(asked, key)) asked.emplace_back(key);
  const toml::node* child = as_node(self_.node_).as_table()->get(key);
  if (child == nullptr) return std::nullopt;
  return Setting(self_.document_, child,
                 fmt::format("{}{}{}", self_.key_, self_.key_.empty() ? "" : ".", key));
}

Setting Section::at(std::string_view key) const {
  if (auto setting = find(key)) return *setting;
  const std::vector<std::string> wanted{std::string(key)};
  for (const auto& [name, setting] : children()) {
    if (!contains(self_.document_->asked[self_.node_], name) && !nearest_word(name, wanted).empty())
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
    all.emplace_back(name, Setting(self_.document_, &child, prefix + name));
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
  const auto& asked = self_.document_->asked;
  for (const auto& [name, setting] : children()) {
    if (!contains(asked.at(self_.node_), name))
      throw InputError(setting.place(), "unknown key. {}", suggest(name, asked.at(self_.node_)));
    for (const auto& item : setting.is_list() ? setting.list() : std::vector{setting})
      if (asked.contains(item.node_)) item.section().reject_unknown_keys();
  }
}

}  // namespace fieldcast
