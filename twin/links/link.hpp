#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/section.hpp"

namespace fieldcast::twin {

struct Link;
class RowSource;
class Sink;
struct Services;

/// Which rows to read from a link.
enum class Purpose {
  table,    ///< The existing rows, in the order of the link's key.
  history,  ///< The existing rows, in time order.
  stream    ///< The existing rows, and then each new row as it arrives.
};

/// A kind of data link. To add one, define it in a new file and list it in link.cpp.
struct LinkType {
  const char* name;           ///< The value of the key "type".
  const char* target_key;     ///< The key that names the file, table or topic.
  const char* variable_hint;  ///< What the connection's environment variable must hold.
  void (*read_keys)(Link&, const Section&) = nullptr;  ///< Reads the keys that only this type has.
  /// `names` are the model's names that the rows are expected to hold.
  std::unique_ptr<RowSource> (*open_rows)(const Link&, Purpose,
                                          const std::vector<std::string>& names,
                                          const Services&) = nullptr;
  std::unique_ptr<Sink> (*open_sink)(const Link&, const Services&) = nullptr;
  bool applies_where = false;  ///< Whether its rows are already filtered by the link's "where".
  const char* wildcards = "";  ///< The characters that make a target match several.
};

extern const LinkType file_link;

/// A named way to the plant's data; docs/links.md describes each key. It holds no address, no
/// credential and no SQL, so a model from anyone reaches only what the operator has connected.
struct Link {
  Place place;
  const LinkType* type = &file_link;
  std::string connection;        ///< The NAME in the environment variable FIELDCAST_LINK_NAME.
  std::filesystem::path folder;  ///< The folder of the file that declares the link.
  std::string target;            ///< The file, the table or the topic.
  std::string schema;
  std::string key;
  std::map<std::string, std::variant<double, std::string>> where;
  /// Maps the model's names to the plant's column names.
  std::map<std::string, std::string> columns;
  double lateness = 0;  ///< How late a reading may arrive, in the model's time unit.
  double poll = 0.5;    ///< The polling interval. This and `patience` are in seconds.
  double patience = 600;

  [[nodiscard]] bool is_file() const { return type == &file_link; }
  /// The environment variable that holds the connection: FIELDCAST_LINK_NAME.
  [[nodiscard]] std::string variable() const;
  /// The value of variable(), which must never appear in a message or record. Throws InputError if
  /// it is not set.
  [[nodiscard]] std::string secret() const;
  /// The path of a file link's target.
  [[nodiscard]] std::filesystem::path file() const;
  /// What the plant calls the model's `name`.
  [[nodiscard]] std::string column_for(const std::string& name) const;
  /// Whether its topic may stand for several.
  [[nodiscard]] bool has_wildcard() const {
    return target.find_first_of(type->wildcards) != std::string::npos;
  }
  /// The type, the connection's name and the target, in words.
  [[nodiscard]] std::string summary() const;
};

using Links = std::map<std::string, Link>;

/// The text of a setting. Throws InputError if it is empty or holds a control character, since a
/// zero byte would truncate it in the client libraries.
[[nodiscard]] std::string printable_text(const Setting& setting);

/// The links under the key "data". None is opened.
[[nodiscard]] Links read_links(const Section& root);

/// NAME, if `text` has the form "link:NAME".
[[nodiscard]] std::optional<std::string> link_name_in(std::string_view text);

/// The link with that name. Throws InputError, with a suggestion, if there is none.
[[nodiscard]] const Link& link_named(const Links& links, const std::string& name,
                                     const Place& place);

/// Whether the file is named *.json.
[[nodiscard]] bool is_json_file(const std::filesystem::path& file);

}  // namespace fieldcast::twin
