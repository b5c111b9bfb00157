#include "core/table.hpp"

#include <csv.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <fstream>
#include <limits>
#include <utility>

namespace fieldcast {
namespace {

using Record = TableReader::Record;

/// How much of a file is looked at to learn its separator, decimal mark and header.
constexpr std::size_t head_bytes = 1 << 16;

std::optional<double> parse_with_comma(std::string text) {
  if (text.find('.') != std::string::npos) return {};
  std::replace(text.begin(), text.end(), ',', '.');
  return parse_number(text);
}

bool is_numeric(const std::string& cell) { return parse_number(cell) || parse_with_comma(cell); }

bool marks_missing(std::string_view cell) {
  constexpr std::array marks{"",     "-",    "NA",    "N/A",     "#N/A",   "#NV",
                             "null", "None", "#NUM!", "#DIV/0!", "#VALUE!"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return same_but_for_case(cell, mark); });
}

/// Turns bytes into the records that are not blank.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  void feed(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
      csv_parse(&parser_, bytes.data(), size, end_cell, end_record, this);
      line_ += bytes[size - 1] == '\n' ? 1 : 0;
      bytes.remove_prefix(size);
    }
  }
  /// False if the bytes ended between quotes.
  bool finish() {
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser_, end_cell, end_record, this) == 0;
  }

  std::deque<Record> records;

 private:
  static void end_cell(void* bytes, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    std::string_view cell(static_cast<const char*>(bytes), size);
    while (cell.starts_with(' ')) cell.remove_prefix(1);
    while (cell.ends_with(' ')) cell.remove_suffix(1);
    if (!cell.empty() || splitter.separator_ != ' ') splitter.cells_.emplace_back(cell);
  }
  static void end_record(int /*terminator*/, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    auto& cells = splitter.cells_;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty()) splitter.records.push_back({cells, splitter.line_});
    cells.clear();
  }

  csv_parser parser_{};
  char separator_;
  std::vector<std::string> cells_;
  int line_ = 1;
};

/// The separator that leaves the most text in numbers, or without numbers the most cells.
char choose_separator(std::string_view head) {
  char best = ',';
  std::pair<std::size_t, std::size_t> best_score;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    Splitter splitter(separator);
    splitter.feed(head);
    splitter.finish();
    std::pair<std::size_t, std::size_t> score;
    for (const auto& record : splitter.records) {
      if (record.cells.size() < 2) continue;
      if (separator != ' ' && score.first == 0) score.second += record.cells.size();
      for (const auto& cell : record.cells) score.first += is_numeric(cell) ? cell.size() : 0;
    }
    if (score > best_score) std::tie(best, best_score) = std::pair(separator, score);
  }
  return best;
}

/// "1,234" could be a thousand and more, so it counts only where semicolons part the cells.
bool uses_decimal_commas(const std::deque<Record>& records, char separator) {
  int balance = 0;
  for (const auto& record : records) {
    for (const auto& cell : record.cells) {
      const auto mark = cell.find_first_of(",.");
      if (mark == std::string::npos || !is_numeric(cell)) continue;
      const bool could_group = cell.size() - mark == 4 && std::abs(std::atoi(cell.c_str())) > 0;
      if (cell[mark] == '.')
        --balance;
      else if (separator == ';' || !could_group)
        ++balance;
    }
  }
  return balance > 0 || (balance == 0 && separator == ';');
}

/// The record with most of the expected names, or else the fullest one without numbers.
std::optional<std::size_t> find_header(const std::deque<Record>& records,
                                       std::span<const std::string> expected) {
  std::optional<std::size_t> header;
  std::pair<int, int> best;
  for (std::size_t i = 0, numeric_rows = 0; i < records.size() && numeric_rows < 20; ++i) {
    int matches = 0, words = 0, numbers = 0;
    for (const auto& cell : records[i].cells) {
      for (const auto& name : expected) matches += same_but_for_case(cell, name) ? 1 : 0;
      if (!marks_missing(cell)) ++(is_numeric(cell) ? numbers : words);
    }
    const std::pair score(matches, words);
    if (numbers > 0 && (matches == 0 || words < 2)) {
      ++numeric_rows;
    } else if (words > 0 && (score > best || (score == best && numeric_rows == 0))) {
      best = score;
      header = i;
    }
  }
  return header;
}

}  // namespace

class TableReader::Source {
 public:
  explicit Source(const std::filesystem::path& file)
      : place_{file.string()}, stream_(file, std::ios::binary) {
    if (is_directory(file)) throw InputError(place_, "is a folder. Name a file.");
    if (!stream_)
      throw InputError(place_, "cannot be read: {}. Check the path.", std::strerror(errno));
    auto head = read_block();
    if (head.find('\0') != std::string_view::npos)
      throw InputError(place_, "is not UTF-8 text. Save it as \"CSV UTF-8\".");
    if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
    separator = choose_separator(head);
    splitter.emplace(separator);
    feed(head);
  }

  bool next(Record& record) {
    while (splitter->records.empty() && stream_) feed(read_block());
    if (splitter->records.empty()) return false;
    record = std::move(splitter->records.front());
    splitter->records.pop_front();
    return true;
  }

  char separator = ',';
  std::optional<Splitter> splitter;

 private:
  std::string_view read_block() {
    stream_.read(block_.data(), head_bytes);
    if (stream_.bad()) throw InputError(place_, "cannot be read to its end. Check the disk.");
    return {block_.data(), static_cast<std::size_t>(stream_.gcount())};
  }
  void feed(std::string_view bytes) {
    splitter->feed(bytes);
    if (!stream_ && !splitter->finish())
      throw InputError(place_, "ends inside a quoted cell. Close the quote, or remove it.");
  }

  Place place_;
  std::ifstream stream_;
  std::array<char, head_bytes> block_{};
};

TableReader::TableReader(const std::filesystem::path& file, std::span<const std::string> expected)
    : file_(file.string()), source_(std::make_unique<Source>(file)) {
  auto& records = source_->splitter->records;
  const auto header = find_header(records, expected);
  if (!header) throw InputError({file_}, "has no header. Name the columns in its first row.");
  header_ = records[*header];
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(*header) + 1);
  decimal_comma_ = uses_decimal_commas(records, source_->separator);

  columns_ = header_.cells;
  // NumPy writes its header as a comment.
  if (columns_[0] == "#" && source_->separator == ' ') columns_.erase(columns_.begin());
  if (!columns_.empty() && columns_[0].starts_with("# ")) columns_[0].erase(0, 2);
}

TableReader::~TableReader() = default;

std::optional<std::size_t> TableReader::find(std::string_view name) const {
  std::vector<std::size_t> exact, loose;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i] == name) exact.push_back(i);
    if (same_but_for_case(columns_[i], name)) loose.push_back(i);
  }
  const auto& found = exact.empty() ? loose : exact;
  if (found.size() > 1)
    throw InputError({file_, header_.line}, "has {} columns named '{}'. Rename or remove one.",
                     found.size(), name);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t TableReader::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  throw InputError({file_, header_.line}, "has no column '{}'. {}", name, suggest(name, columns_));
}

bool TableReader::next() {
  const auto is_comment = [&] {
    return row_.cells[0].starts_with('#') && !marks_missing(row_.cells[0]) &&
           (row_.cells[0] == "#" || row_.cells[0].starts_with("# ") ||
            row_.cells.size() < columns_.size());
  };
  do {
    if (!source_->next(row_)) return false;
  } while (row_.cells == header_.cells || is_comment());
  if (row_.cells.size() > columns_.size())
    throw InputError({file_, row_.line},
                     "has {} cells, but the header on line {} names {} columns. Name every "
                     "column, and quote cells that hold the separator.",
                     row_.cells.size(), header_.line, columns_.size());
  row_.cells.resize(columns_.size());
  return true;
}

std::optional<double> TableReader::try_number(std::size_t column) const {
  const auto& cell = text(column);
  if (const auto value = decimal_comma_ ? parse_with_comma(cell) : parse_number(cell)) return value;
  if (marks_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  return {};
}

double TableReader::number(std::size_t column) const {
  if (const auto value = try_number(column)) return *value;
  throw not_a_number(column);
}

InputError TableReader::not_a_number(std::size_t column) const {
  return InputError(place(column),
                    "'{}' is not a number. Write it with a decimal {}, and without units or "
                    "thousands separators.",
                    text(column), decimal_comma_ ? "comma, as in the other rows" : "point");
}

Place TableReader::place(std::size_t column) const { return {file_, row_.line, columns_[column]}; }

void TableWriter::start_cell() {
  if (std::exchange(in_row_, true)) csv_ += ',';
}

TableWriter& TableWriter::text(std::string_view cell) {
  start_cell();
  if (cell.empty()) return *this;
  const bool quoted = std::ranges::any_of(cell, [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  });
  if (quoted) csv_ += '"';
  if (std::ranges::count(std::string_view("=+-@\t\r"), cell[0]) > 0) csv_ += '\'';
  if (!quoted) {
    csv_ += cell;
    return *this;
  }
  for (const char letter : cell) csv_.append(letter == '"' ? 2 : 1, letter);
  csv_ += '"';
  return *this;
}

TableWriter& TableWriter::number(double cell) {
  start_cell();
  std::array<char, 32> digits;
  if (!std::isnan(cell))
    csv_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), cell).ptr);
  return *this;
}

void TableWriter::end_row() {
  csv_ += '\n';
  in_row_ = false;
}

std::string TableWriter::take() { return std::exchange(csv_, {}); }

bool same_but_for_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace fieldcast
