#include "jobs/study_text.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/files.hpp"
#include "core/section.hpp"

namespace fieldcast::jobs {
namespace {

using Kind = StudyText::Value::Kind;

/// For each line, the offset of each character, which is what the parser's columns count.
std::vector<std::vector<std::size_t>> character_offsets(std::string_view text) {
  std::vector<std::vector<std::size_t>> lines(1);
  for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
    if ((text[at] & 0xC0) != 0x80) lines.back().push_back(at);
    if (text[at] == '\n') lines.emplace_back();
  }
  lines.back().push_back(text.size());
  return lines;
}

void collect_values(const toml::node& node, const std::string& key,
                    const std::vector<std::vector<std::size_t>>& offsets,
                    std::vector<StudyText::Value>& values) {
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table)
      collect_values(child, fmt::format("{}{}{}", key, key.empty() ? "" : ".", name.str()), offsets,
                     values);
  } else if (const auto* list = node.as_array()) {
    for (std::size_t i = 0; i < list->size(); ++i)
      collect_values((*list)[i], fmt::format("{}[{}]", key, i + 1), offsets, values);
  } else if (node.is_string() || node.is_number()) {
    const auto offset = [&](const toml::source_position& position) {
      const auto& line = offsets.at(position.line - 1);
      return line[std::min<std::size_t>(position.column, line.size()) - 1];
    };
    const auto kind = node.is_string() ? Kind::text : node.is_integer() ? Kind::whole : Kind::real;
    values.push_back({key, kind, node.value_or(std::string()), offset(node.source().begin),
                      offset(node.source().end)});
  }
}

}  // namespace

StudyText::StudyText(const std::filesystem::path& file) : file_(file), text_(read_file(file)) {
  // Throws a located error if the text is not TOML.
  static_cast<void>(Section::parse(text_, file));
  collect_values(toml::parse(text_), "", character_offsets(text_), values_);
}

void StudyText::set_text(const Value& value, const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::none);
  edits_[{value.begin, value.end}] = quoted.str();
}

void StudyText::set_numbers(const Overrides& overrides) {
  std::vector<std::string> keys;
  std::vector<const Value*> numbers;
  for (const auto& value : values_) {
    if (value.kind == Kind::text) continue;
    keys.push_back(value.key);
    numbers.push_back(&value);
  }
  for (const auto& [key, number] : overrides) {
    const auto found = std::find(keys.begin(), keys.end(), key);
    if (found == keys.end())
      throw InputError({.file = file_, .key = key}, "is not a number that this file states. {}",
                       suggest(key, keys));
    if (!std::isfinite(number))
      throw InputError({.file = file_, .key = key}, "cannot be {}. Give a finite number.", number);
    const auto& value = *numbers[found - keys.begin()];
    auto text = fmt::format("{}", number);
    if (text.find_first_of(".e") == std::string::npos && value.kind == Kind::real) text += ".0";
    edits_[{value.begin, value.end}] = text;
  }
}

std::string StudyText::edited() const {
  std::string text;
  std::size_t copied = 0;
  for (const auto& [span, replacement] : edits_) {
    text.append(text_, copied, span.first - copied).append(replacement);
    copied = span.second;
  }
  return text.append(text_, copied);
}

}  // namespace fieldcast::jobs
