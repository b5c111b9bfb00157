#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.hpp"

namespace fieldcast {

class Section;

/// One value in a TOML file. Asking for the wrong type throws an InputError that gives its line.
class Setting {
 public:
  using Meaning = std::variant<double, std::string>;
  using Interpreter = std::function<Meaning(const Setting& text)>;

  [[nodiscard]] Place place() const;
  /// The root table of its file. Keys read through it are not marked as known.
  [[nodiscard]] Section document() const;
  /// A copy whose strings are passed through `interpreter` when they are read.
  [[nodiscard]] Setting read_by(Interpreter interpreter) const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_section() const;

  [[nodiscard]] double number() const;
  [[nodiscard]] double positive_number() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  /// The text, which must be one of `choices`.
  [[nodiscard]] std::string choice(const std::vector<std::string>& choices) const;
  /// An existing file, named relative to the TOML file.
  [[nodiscard]] std::filesystem::path file() const;
  [[nodiscard]] std::vector<Setting> list() const;
  /// A list of exactly `size` items.
  [[nodiscard]] std::vector<Setting> list(std::size_t size) const;
  [[nodiscard]] Section section() const;

  /// The value as canonical text: comments, spacing and the order of keys do not change it.
  [[nodiscard]] std::string canonical() const;

 private:
  friend class Section;
  struct Document;
  Setting(std::shared_ptr<Document> document, const void* node, std::string key);
  [[nodiscard]] Setting child(const void* node, std::string key) const;
  /// The interpreted value of a string.
  [[nodiscard]] Meaning meaning() const;
  [[noreturn]] void expected(std::string_view what) const;

  std::shared_ptr<Document> document_;
  const void* node_;  ///< A toml::node, kept out of this header.
  std::string key_;
  Interpreter interpreter_;
  bool tracked_ = true;
};

/// A TOML table, read strictly: it remembers which keys were asked for, so that once every reader
/// has had its turn, reject_unknown_keys() can name the rest. Copies share that memory.
class Section {
 public:
  [[nodiscard]] static Section read(const std::filesystem::path& file);
  /// Parses `text` as if it stood in `file`.
  [[nodiscard]] static Section parse(std::string_view text, const std::filesystem::path& file);

  [[nodiscard]] Place place() const { return self_.place(); }
  [[nodiscard]] std::string canonical() const { return self_.canonical(); }
  [[nodiscard]] Section document() const { return self_.document(); }
  /// A view of the table that does not mark keys as known, so another reader must still claim them.
  [[nodiscard]] Section untracked() const;

  [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
  /// A key that must be there.
  [[nodiscard]] Setting at(std::string_view key) const;
  /// The tables of `[[key]]`; none if it is absent.
  [[nodiscard]] std::vector<Section> sections(std::string_view key) const;
  /// Every entry, in the file's order: for tables whose keys are the user's own names.
  [[nodiscard]] std::vector<std::pair<std::string, Setting>> entries() const;

  /// Throws for the first key that nobody asked for, here or in a table opened from here.
  void reject_unknown_keys() const;

 private:
  friend class Setting;
  explicit Section(Setting self);
  [[nodiscard]] std::vector<std::pair<std::string, Setting>> children() const;

  Setting self_;
};

}  // namespace fieldcast
