#include "twin/links/link.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "core/settings.hpp"
#include "core/table.hpp"
#include "twin/definition/reading.hpp"

namespace fieldcast::twin {

extern const LinkType odbc_link, mqtt_link;

namespace {

constexpr std::array link_types{&file_link, &odbc_link, &mqtt_link};

std::string connection_name(const Setting& setting) {
  auto name = setting.text();
  const auto is_allowed = [](unsigned char letter) {
    return letter == '_' || (letter < 128 && std::isalnum(letter) != 0);
  };
  // The text is not repeated, as it may be an address with its password.
  if (name.empty() || !std::ranges::all_of(name, is_allowed))
    throw InputError(setting.place(),
                     "is no plain name. Write one such as \"plant\", and put the address and the "
                     "credentials in the variable FIELDCAST_LINK_PLANT.");
  return name;
}

Link read_link(const Section& section) {
  Link link{.place = section.place()};
  std::vector<std::string> type_names;
  type_names.reserve(link_types.size());
  for (const auto* type : link_types) type_names.emplace_back(type->name);
  link.type = link_types[choice_index(section.at("type"), type_names)];
  link.folder = std::filesystem::absolute(link.place.file).parent_path();
  link.target = printable_text(section.at(link.type->target_key));

  if (!link.is_file() || section.find("connection"))
    link.connection = connection_name(section.at("connection"));
  if (const auto patience = link.is_file() ? std::nullopt : section.find("patience"))
    link.patience = number_between(*patience, 0, 1e7);
  if (link.type->read_keys != nullptr) link.type->read_keys(link, section);
  if (const auto lateness = section.find("lateness"))
    link.lateness = number_between(*lateness, 0, 1e15);
  for (const auto& [name, value] : entries_under(section, "columns"))
    link.columns[name] = printable_text(value);
  for (const auto& [column, value] : entries_under(section, "where")) {
    if (value.is_text())
      link.where[column] = printable_text(value);
    else
      link.where[column] = value.number();
  }
  section.reject_unknown_keys();
  return link;
}

}  // namespace

std::string printable_text(const Setting& setting) {
  auto text = setting.text();
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; }))
    throw InputError(setting.place(), "is empty, or holds a control character. Write a name.");
  return text;
}

std::string Link::variable() const {
  auto name = "FIELDCAST_LINK_" + connection;
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string Link::secret() const {
  const char* value = std::getenv(variable().c_str());
  if (value != nullptr && *value != '\0') return value;
  throw InputError(place, "needs the variable {}. Set it to {}.", variable(), type->variable_hint);
}

std::filesystem::path Link::file() const {
  if (connection.empty()) return folder / target;
  const std::filesystem::path base = secret();
  // Messages name the file, so the variable must be no other type's credentials.
  if (std::error_code error; !is_directory(base, error))
    throw InputError(place, "{} holds no folder. Set it to one that exists.", variable());
  return base / target;
}

std::string Link::column_for(const std::string& name) const {
  const auto found = columns.find(name);
  return found == columns.end() ? name : found->second;
}

std::string Link::summary() const {
  return fmt::format("{} {}{}{}{}", type->target_key, schema, schema.empty() ? "" : ".", target,
                     connection.empty() ? "" : " at " + variable());
}

Links read_links(const Section& root) {
  Links links;
  for (const auto& [name, setting] : entries_under(root, "data"))
    links[name] = read_link(setting.section());
  return links;
}

std::optional<std::string> link_name_in(std::string_view text) {
  constexpr std::string_view prefix = "link:";
  if (!text.starts_with(prefix)) return {};
  return std::string(text.substr(prefix.size()));
}

const Link& link_named(const Links& links, const std::string& name, const Place& place) {
  if (const auto found = links.find(name); found != links.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(links.size());
  for (const auto& entry : links) names.push_back(entry.first);
  throw InputError(place, "there is no link '{}'. {}", name,
                   names.empty() ? "Declare it under \"data\"." : suggest(name, names));
}

bool is_json_file(const std::filesystem::path& file) {
  return same_but_for_case(file.extension().string(), ".json");
}

}  // namespace fieldcast::twin
