#include "core/table.hpp"

#include <csv.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "core/input_file.hpp"
#include "core/notation.hpp"

namespace fieldcast {
namespace {

using Record = TableReader::Record;

/// A file's separator, decimal mark and header are learnt from the blocks that hold so many lines.
constexpr int head_lines = 20;
constexpr std::size_t longest_row = 16 << 20;

bool is_numeric(const std::string& cell) {
  return parse_local_number(cell, '.') || parse_local_number(cell, ',');
}

bool marks_missing(std::string_view cell) {
  constexpr std::array marks{"",     "-",    "NA",    "N/A",     "#N/A",   "#NV",
                             "null", "None", "#NUM!", "#DIV/0!", "#VALUE!"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return same_but_for_case(cell, mark); });
}

char line_end_of(std::string_view head) {
  return head.find('\n') == std::string_view::npos && head.find('\r') < head.size() - 1 ? '\r'
                                                                                        : '\n';
}

/// Turns bytes into records.
class Splitter {
 public:
  Splitter(char separator, char line_end) : separator_(separator), line_end_(line_end) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 18);  // By which a long cell grows.
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  void feed(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = std::min(bytes.find(line_end_), bytes.size() - 1) + 1;
      open_bytes += size;
      csv_parse(&parser_, bytes.data(), size, end_cell, end_record, this);
      line += bytes[size - 1] == line_end_ ? 1 : 0;
      bytes.remove_prefix(size);
    }
  }
  /// False if the bytes ended between quotes.
  bool finish() {
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser_, end_cell, end_record, this) == 0;
  }

  std::deque<Record> records;
  int line = 1;
  int ended_line = 0;          ///< Where the last record or blank line ended.
  std::size_t open_bytes = 0;  ///< Since then.

 private:
  static void end_cell(void* bytes, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    std::string_view cell(static_cast<const char*>(bytes), size);
    while (cell.starts_with(' ')) cell.remove_prefix(1);
    while (cell.ends_with(' ')) cell.remove_suffix(1);
    if (cell.empty() && splitter.separator_ == ' ') return;
    // A number that is copied from a printed page starts with a true minus sign.
    constexpr std::string_view minus = "\u2212";
    auto& text = splitter.cells_.emplace_back(cell);
    if (cell.starts_with(minus)) text.replace(0, minus.size(), "-");
  }
  static void end_record(int /*terminator*/, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    auto& cells = splitter.cells_;
    const auto width = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (width > 0)
      splitter.records.push_back(
          {cells, splitter.line, width, std::exchange(splitter.blank_lines_, 0)});
    else if (splitter.ended_line < splitter.line)
      ++splitter.blank_lines_;
    cells.clear();
    splitter.ended_line = splitter.line;
    splitter.open_bytes = 0;
  }

  csv_parser parser_{};
  char separator_;
  char line_end_;
  std::vector<std::string> cells_;
  int blank_lines_ = 0;
};

/// R writes the names of its rows, in quotes, in a first column that has no heading at all.
bool has_row_names(std::string_view head, char separator) {
  const auto second_line = head.substr(head.find(line_end_of(head)) + 1);
  return head.starts_with('"') && second_line.starts_with(std::string("\"1\"") + separator);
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

/// The separator that leaves the most text in numbers, in rows that fit their header; or without
/// such numbers, the most cells.
char choose_separator(std::string_view head, std::span<const std::string> expected) {
  char best = ',';
  std::pair<std::size_t, std::size_t> best_score;
  std::size_t best_width = 0;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    Splitter splitter(separator, line_end_of(head));
    splitter.feed(head);
    splitter.finish();
    const auto header = find_header(splitter.records, expected);
    const auto width = header ? splitter.records[*header].width : 0;
    const auto most_cells = width + (has_row_names(head, separator) ? 1 : 0);
    std::pair<std::size_t, std::size_t> score;
    for (const auto& record : splitter.records) {
      if (record.cells.size() < 2) continue;
      if (separator != ' ' && score.first == 0) score.second += record.cells.size();
      if (record.cells.size() > most_cells) continue;
      for (const auto& cell : record.cells) score.first += is_numeric(cell) ? cell.size() : 0;
    }
    if (score > best_score)
      std::tie(best, best_score, best_width) = std::tuple(separator, score, width);
  }
  // Below a lone heading, commas can only be decimal ones.
  return best == ',' && best_width == 1 ? '|' : best;
}

}  // namespace

class TableReader::Source {
 public:
  Source(const std::filesystem::path& file, std::span<const std::string> expected)
      : place_{file.string()}, file_(file) {
    auto head = read_head();
    if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
    separator = choose_separator(head, expected);
    may_name_rows = has_row_names(head, separator);
    splitter.emplace(separator, line_end_of(head));
    feed(head);
  }

  bool next(Record& record, bool with_blank_lines) {
    while (splitter->records.empty() && !file_.ended()) feed(file_.read_block());
    if (splitter->records.empty()) return false;
    auto& first = splitter->records.front();
    if (with_blank_lines && first.blank_lines_above > 0) {
      record = {.line = first.line - first.blank_lines_above--};
      return true;
    }
    record = std::move(first);
    splitter->records.pop_front();
    return true;
  }

  [[nodiscard]] bool is_all_read() const { return file_.ended(); }

  char separator = ',';
  bool may_name_rows = false;
  std::optional<Splitter> splitter;

 private:
  std::string read_head() {
    std::string head;
    for (std::ptrdiff_t lines = 0; lines < head_lines && !file_.ended();) {
      const auto block = file_.read_block();
      if (block.find('\0') != std::string_view::npos)
        throw InputError(place_, "is not UTF-8 text. Save it as \"CSV UTF-8\".");
      lines += std::ranges::count(block, line_end_of(block));
      if ((head += block).size() <= longest_row) continue;
      if (lines == 0) refuse_long_row(1);
      break;
    }
    return head;
  }
  [[noreturn]] void refuse_long_row(int line) const {
    throw InputError({place_.file, line},
                     "starts a row of more than {} MiB. Close its quote, or name a table.",
                     longest_row >> 20);
  }
  void feed(std::string_view bytes) {
    splitter->feed(bytes);
    const int open_line = splitter->ended_line + 1;
    if (splitter->open_bytes > longest_row) refuse_long_row(open_line);
    if (file_.ended() && !splitter->finish())
      throw InputError({place_.file, open_line},
                       "starts a quoted cell that never ends. Close the quote, or remove it.");
  }

  Place place_;
  InputFile file_;
};

/// How a table writes its numbers and dates.
class TableReader::Notation {
 public:
  Notation(char separator, std::size_t width) : separator_(separator), columns_(width) {}

  void add(const Record& record) {
    for (std::size_t i = 0; i < std::min(record.cells.size(), columns_.size()); ++i) {
      const auto& cell = record.cells[i];
      columns_[i].add(cell);
      if (is_doubtful_number(cell))
        ++(cell[cell.size() - 4] == ',' ? doubtful_commas_ : doubtful_points_);
    }
  }

  /// Decides on the decimal mark. A spreadsheet with decimal commas parts its cells by semicolons,
  /// so between others "1.234" speaks for points, and "1,234" for nothing.
  void conclude() {
    int balance = 0;
    for (const auto& column : columns_) balance += column.commas_over_points();
    const auto groups_with_points = [](const auto& column) {
      return column.groups_with('.', false);
    };
    const bool has_commas = separator_ != ';' ? balance > doubtful_points_
                            : balance != 0    ? balance > 0
                                              : doubtful_commas_ >= doubtful_points_ ||
                                                 std::ranges::any_of(columns_, groups_with_points);
    mark = has_commas ? ',' : '.';
    is_proven_ = has_commas ? balance > 0 : balance < 0;
  }

  [[nodiscard]] bool is_in_doubt() const {
    return std::ranges::any_of(columns_, [&](const auto& column) {
      return column.is_in_doubt(mark) ||
             (!is_proven_ && separator_ == ';' && column.is_in_doubt(','));
    });
  }

  [[nodiscard]] std::optional<double> number(const std::string& cell, std::size_t column) const {
    if (const auto plain = mark == '.' ? parse_number(cell) : std::nullopt) return plain;
    if (is_doubtful_number(cell))
      if (const char used = cell[cell.size() - 4];
          used != mark && !columns_[column].groups_with(used, is_proven_))
        return {};
    return parse_local_number(cell, mark);
  }

  void respell_dates(std::vector<std::string>& cells) const {
    for (std::size_t i = 0; i < cells.size(); ++i)
      if (columns_[i].has_dates())
        if (auto date = columns_[i].iso_date(cells[i]); !date.empty()) cells[i] = std::move(date);
  }

  char mark = '.';

 private:
  char separator_;
  std::vector<ColumnNotation> columns_;
  int doubtful_commas_ = 0;
  int doubtful_points_ = 0;
  bool is_proven_ = false;  ///< Whether some cell shows the mark.
};

TableReader::TableReader(const std::filesystem::path& file, std::span<const std::string> expected)
    : file_(file.string()), source_(std::make_unique<Source>(file, expected)) {
  auto& records = source_->splitter->records;
  const auto header = find_header(records, expected);
  if (!header) throw InputError({file_}, "has no header. Name the columns in its first row.");
  header_ = records[*header];
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(*header) + 1);

  columns_ = header_.cells;
  // NumPy writes its header as a comment.
  if (columns_[0] == "#" && source_->separator == ' ') columns_.erase(columns_.begin());
  if (!columns_.empty() && columns_[0].starts_with("# ")) columns_[0].erase(0, 2);
  if (source_->may_name_rows && !records.empty() && records[0].width == header_.width + 1)
    columns_.emplace(columns_.begin());

  notation_ = std::make_unique<Notation>(source_->separator, columns_.size());
  for (const auto& record : records) notation_->add(record);
  notation_->conclude();
  if (!notation_->is_in_doubt() || source_->is_all_read() || !is_regular_file(file)) return;
  // A log may take many rows to reach the thirteenth of a month.
  const int last_seen = records.back().line;
  Source again(file, expected);
  for (Record record; again.next(record, false);)
    if (record.line > last_seen) notation_->add(record);
  notation_->conclude();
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

bool TableReader::next(EmptyRows empty_rows) {
  const bool keep_empty = empty_rows == EmptyRows::keep;
  const auto is_comment = [&] {
    return row_.cells[0].starts_with('#') && !marks_missing(row_.cells[0]) &&
           (row_.cells[0] == "#" || row_.cells[0].starts_with("# ") || row_.cells.size() == 1 ||
            row_.width < columns_.size());
  };
  do {
    if (!source_->next(row_, keep_empty && columns_.size() == 1)) return false;
  } while (row_.cells.empty() ? !keep_empty : row_.cells == header_.cells || is_comment());
  if (row_.cells.size() > columns_.size())
    throw InputError({file_, row_.line},
                     "has {} cells, but the header on line {} names {} columns. Name every "
                     "column, and quote cells that hold the separator.",
                     row_.cells.size(), header_.line, columns_.size());
  row_.cells.resize(columns_.size());
  notation_->respell_dates(row_.cells);
  return true;
}

std::optional<double> TableReader::try_number(std::size_t column) const {
  const auto& cell = text(column);
  if (const auto value = notation_->number(cell, column)) return value;
  if (marks_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  return {};
}

double TableReader::number(std::size_t column) const {
  if (const auto value = try_number(column)) return *value;
  throw not_a_number(column);
}

InputError TableReader::not_a_number(std::size_t column) const {
  const auto& cell = text(column);
  const bool has_commas = notation_->mark == ',';
  if (is_doubtful_number(cell))
    return InputError(place(column),
                      "'{}' may have thousands or decimals, and its column does not tell which. "
                      "Write it with a decimal {}, and without thousands separators.",
                      cell, has_commas ? "comma" : "point");
  if (const LocalDate date(cell); date.day_first != date.month_first)
    return InputError(place(column),
                      "'{}' is a date whose column does not tell the day from the month. Format "
                      "the column as 2027-01-31 08:15:00.",
                      cell);
  return InputError(place(column),
                    "'{}' is not a number. Write it with a decimal {}, and without units.", cell,
                    has_commas ? "comma, as in the other rows" : "point");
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
