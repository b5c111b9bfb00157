#include "updating/measurements/universal_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <optional>

#include "core/files.hpp"
#include "core/table.hpp"

namespace fieldcast::updating {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr int function_dataset = 58;

std::string_view trimmed(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

/// A dataset's delimiter is a -1 in the first six columns, unlike a -1 in a record.
bool is_delimiter(std::string_view line) { return trimmed(line) == "-1" && line.find('-') < 8; }

/// Fortran's fields touch where a sign fills their first column, and their exponent may be a D.
std::optional<std::vector<double>> fortran_numbers(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](char letter) { return letter == 'D' || letter == 'd'; }, 'E');
  std::vector<double> numbers;
  for (auto rest = trimmed(line); !rest.empty(); rest = trimmed(rest)) {
    if (rest.starts_with('+')) rest.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(end - rest.data());
    if (error != std::errc() || !std::isfinite(value) || rest.starts_with('.')) return std::nullopt;
    numbers.push_back(value);
  }
  return numbers;
}

/// Some programs fill all thirteen columns of a field with digits, so that only its width ends it.
std::optional<std::vector<double>> numbers_by_column(const std::string& line) {
  constexpr std::size_t width = 13;
  const auto length = line.find_last_not_of(blanks) + 1;
  std::string spaced = line.substr(0, length);
  for (auto end = length; end > width && spaced.find('.') < end - width; end -= width)
    spaced.insert(end - width, " ");
  return fortran_numbers(spaced);
}

}  // namespace

bool Dataset::ended() const {
  return std::all_of(lines.begin() + static_cast<std::ptrdiff_t>(next_), lines.end(),
                     [](const std::string& line) { return trimmed(line).empty(); });
}

void Dataset::skip(std::size_t count) {
  if (next_ + count > lines.size())
    throw InputError(place(), "dataset {} ends in the middle of a record. Export the file again.",
                     type);
  next_ += count;
}

std::vector<double> Dataset::line(std::size_t least) {
  skip(1);
  const auto& text = lines[next_ - 1];
  auto values = fortran_numbers(text);
  if (!values) values = numbers_by_column(text);
  if (!values || values->size() < least)
    throw InputError(
        place(),
        "dataset {} needs {} finite numbers here, with decimal points. Export the file "
        "again.",
        type, least);
  return *values;
}

std::vector<double> Dataset::numbers(std::size_t count) {
  std::vector<double> values;
  while (values.size() < count) {
    const auto more = line(1);
    values.insert(values.end(), more.begin(), more.end());
  }
  return values;
}

int Dataset::whole(double value) const {
  if (value != std::floor(value) || std::abs(value) > 2e9)
    throw InputError(place(),
                     "dataset {} needs a whole number where it has {:g}. Export the file again.",
                     type, value);
  return static_cast<int>(value);
}

bool is_universal_file(const std::filesystem::path& file) {
  const auto extension = file.extension().string();
  if (same_but_for_case(extension, ".uff") || same_but_for_case(extension, ".unv")) return true;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);)
    if (!trimmed(line).empty()) return is_delimiter(line);
  return false;
}

std::vector<Dataset> read_datasets(const std::filesystem::path& file) {
  const auto bytes = read_file(file);
  std::vector<Dataset> datasets;
  enum class State { between, opened, inside } state = State::between;
  Place place{file.string()};
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++place.line;
    if (state == State::between) {
      if (is_delimiter(line)) state = State::opened;
    } else if (state == State::opened) {
      const auto word = trimmed(line);
      int type = 0;
      if (word.empty()) continue;
      if (std::from_chars(word.data(), word.data() + word.size(), type).ec != std::errc() ||
          type < 1)
        throw InputError(place, "should hold the number of a dataset. Export the file again.");
      datasets.emplace_back(type, place);
      state = State::inside;
    } else if (datasets.back().type == function_dataset) {
      // Binary data need not end its line before the delimiter.
      if (is_delimiter(line) ||
          line.substr(0, line.find_last_not_of(blanks) + 1).ends_with("    -1"))
        state = State::between;
    } else if (is_delimiter(line)) {
      state = State::between;
    } else {
      datasets.back().lines.emplace_back(line);
    }
  }
  if (state == State::inside)
    throw InputError(place, "is cut short inside dataset {}. Copy or export the file again.",
                     datasets.back().type);
  if (datasets.empty())
    throw InputError({place.file},
                     "is not a universal file in plain text: no dataset starts with a line of -1. "
                     "Export it again as ASCII.");
  return datasets;
}

}  // namespace fieldcast::updating
