#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/section.hpp"

namespace fieldcast::twin {

enum class LinkType { file, odbc, mqtt };

/// A named way to the plant's data; docs/links.md describes each key. It holds no address, no
/// credential and no SQL, so a model from anyone reaches only what the operator has connected.
struct Link {
  Place place;
  LinkType type = LinkType::file;
  std::string connection;        ///< Names a variable of the environment.
  std::filesystem::path folder;  ///< Of the file that declares the link.
  std::string target;            ///< The file, the table or the topic.
  std::string schema;
  std::string key;
  std::map<std::string, std::variant<double, std::string>> where;
  std::map<std::string, std::string> columns;  ///< From the model's name to the plant's.
  double lateness = 0;                         ///< In the model's time.
  double poll = 0.5;                           ///< In seconds, as is the patience.
  double patience = 600;

  /// The name of the operator's variable.
  [[nodiscard]] std::string variable() const;
  /// Its value, which must reach no message or record. Throws InputError if it is not set.
  [[nodiscard]] std::string secret() const;
  /// The file of a link of that type.
  [[nodiscard]] std::filesystem::path file() const;
  /// What the plant calls the model's `name`.
  [[nodiscard]] std::string column_for(const std::string& name) const;
  /// Whether its topic may stand for several.
  [[nodiscard]] bool has_wildcard() const {
    return type == LinkType::mqtt && target.find_first_of("+#") != std::string::npos;
  }
  /// The type, the connection's name and the target, in words.
  [[nodiscard]] std::string summary() const;
};

using Links = std::map<std::string, Link>;

/// The links under the key "data". None is opened.
[[nodiscard]] Links read_links(const Section& root);

/// NAME, if `text` stands for a file as "link:NAME".
[[nodiscard]] std::optional<std::string> link_name_in(std::string_view text);

/// Throws InputError, with a suggestion, if there is none of that name.
[[nodiscard]] const Link& link_named(const Links& links, const std::string& name,
                                     const Place& place);

/// Whether the file is named *.json.
[[nodiscard]] bool is_json_file(const std::filesystem::path& file);

}  // namespace fieldcast::twin
