#include "campaign/models/input_template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "campaign/records.hpp"
#include "core/section.hpp"
#include "core/text_file.hpp"

namespace fieldcast::campaign {
namespace {

/// Cuts a format such as ":12.5e" off the end of a placeholder. No formula ends in such a way.
std::string take_format(std::string& text) {
  text.erase(text.find_last_not_of(" \t") + 1);
  const auto colon = text.rfind(':');
  if (colon == std::string::npos ||
      text.find_first_not_of("0123456789.", colon + 1) != text.size() - 1 ||
      std::string_view("eEfg").find(text.back()) == std::string_view::npos ||
      colon + 2 == text.size())
    return "";
  auto format = fmt::format("{{{}}}", text.substr(colon));
  text.erase(colon);
  return format;
}

/// Without a format, a whole number has no exponent, so that it can stand for a count or a seed.
std::string formatted(const std::string& format, double value) {
  if (!format.empty()) return fmt::format(fmt::runtime(format), value);
  if (value == std::round(value) && std::abs(value) < 1e15) return fmt::format("{:.0f}", value);
  return fmt::format("{}", value);
}

}  // namespace

InputTemplate::InputTemplate(const std::filesystem::path& file, std::span<const Input> variables) {
  const auto text = read_text(file);
  std::size_t done = 0;
  int line = 1;
  for (std::size_t open = 0; (open = text.find("{{", done)) != std::string::npos;) {
    while (text[open + 2] == '{') ++open;
    auto before = text.substr(done, open - done);
    line += static_cast<int>(std::count(before.begin(), before.end(), '\n'));
    const auto close = text.find("}}", open);
    if (close == std::string::npos || text.find('\n', open) < close)
      throw InputError({file.string(), line},
                       "has '{{{{' without '}}}}'. Close it on the same line.");
    auto formula = text.substr(open + 2, close - open - 2);
    const auto format = take_format(formula);
    // An Expression takes its place from a setting, so the formula becomes one on the same line.
    const auto setting =
        Section::parse(std::string(line - 1, '\n') + "placeholder = " + one_line(formula), file)
            .at("placeholder");
    try {
      static_cast<void>(formatted(format, 0));
    } catch (const std::runtime_error&) {
      throw InputError(setting.place(), "has a format that cannot be read. Write one like :12.5e.");
    }
    placeholders_.push_back({std::move(before), Expression(setting, variables), format});
    done = close + 2;
  }
  if (placeholders_.empty())
    throw InputError(
        {file.string()},
        "has no placeholder. Write one as {{{{NAME}}}}, or list the file under 'files'.");
  end_ = text.substr(done);
}

std::string InputTemplate::fill(std::span<const double> values) const {
  std::string text;
  for (const auto& [before, value, format] : placeholders_)
    text += before + formatted(format, value(values));
  return text + end_;
}

}  // namespace fieldcast::campaign
