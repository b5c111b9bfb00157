#include "twin/links/link.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "core/settings.hpp"
#include "core/table.hpp"
#include "twin/definition/reading.hpp"

namespace fieldcast::twin {
namespace {

const std::vector<std::string> link_types{"file", "odbc", "mqtt"};
const std::vector<std::string> link_targets{"file", "table", "topic"};

/// A zero byte would cut a name short in the libraries.
std::string plain_text(const Setting& setting) {
  auto text = setting.text();
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; }))
    throw InputError(setting.place(), "is empty, or holds a control character. Write a name.");
  return text;
}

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
  const auto type = choice_index(section.at("type"), link_types);
  link.type = static_cast<LinkType>(type);
  link.folder = std::filesystem::absolute(link.place.file).parent_path();
  const auto target = section.at(link_targets[type]);
  link.target = plain_text(target);

  if (link.type != LinkType::file || section.find("connection"))
    link.connection = connection_name(section.at("connection"));
  if (link.type == LinkType::file) {
    const std::filesystem::path file = link.target;
    if (file.is_absolute() || std::find(file.begin(), file.end(), "..") != file.end())
      throw InputError(target.place(),
                       "leaves the model's folder. Name a \"connection\" whose variable holds the "
                       "other folder, and give the path from there.");
  } else if (const auto patience = section.find("patience")) {
    link.patience = number_between(*patience, 0, 1e7);
  }
  if (link.type == LinkType::odbc) {
    if (const auto schema = section.find("schema")) link.schema = plain_text(*schema);
    if (const auto key = section.find("key")) link.key = plain_text(*key);
    if (const auto poll = section.find("poll")) link.poll = number_between(*poll, 0.01, 86400);
  }
  if (const auto lateness = section.find("lateness"))
    link.lateness = number_between(*lateness, 0, 1e15);
  for (const auto& [name, value] : entries_under(section, "columns"))
    link.columns[name] = plain_text(value);
  for (const auto& [column, value] : entries_under(section, "where")) {
    if (value.is_text())
      link.where[column] = plain_text(value);
    else
      link.where[column] = value.number();
  }
  section.reject_unknown_keys();
  return link;
}

}  // namespace

std::string Link::variable() const {
  auto name = "FIELDCAST_LINK_" + connection;
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string Link::secret() const {
  const char* value = std::getenv(variable().c_str());
  if (value != nullptr && *value != '\0') return value;
  throw InputError(place, "needs the variable {}. Set it to {}.", variable(),
                   type == LinkType::file   ? "the folder of the file"
                   : type == LinkType::odbc ? "an ODBC connection string, such as DSN=plant"
                                            : "the broker, as mqtt://USER:PASSWORD@HOST:PORT");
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
  const auto index = static_cast<std::size_t>(type);
  return fmt::format("{} {}{}{}{}", link_targets[index], schema, schema.empty() ? "" : ".", target,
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
