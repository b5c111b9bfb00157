#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// A TOML file whose values can be changed in place. Comments stay, and so do the order of keys,
/// which is the order of inputs, and the line numbers in messages.
class StudyText {
 public:
  struct Value {
    enum class Kind { text, whole, real };
    std::string key;  ///< Such as "model.materials[1].density".
    Kind kind;
    std::string text;  ///< Set for Kind::text.
    std::size_t begin;
    std::size_t end;
  };

  /// Throws InputError if the file is not TOML.
  explicit StudyText(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<Value>& values() const { return values_; }
  void set_text(const Value& value, const std::string& text);
  /// Throws InputError unless the file states each of these numbers.
  void set_numbers(const Overrides& overrides);

  [[nodiscard]] std::string edited() const;

 private:
  std::string file_;
  std::string text_;
  std::vector<Value> values_;
  std::map<std::pair<std::size_t, std::size_t>, std::string> edits_;
};

}  // namespace fieldcast::jobs
