#include "core/table.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "core/notation.hpp"

namespace fieldcast {
namespace {

/// Formats by file extension. A file with any other extension is read as CSV.
constexpr std::pair<std::string_view, OpenTable*> table_formats[] = {{".csv", open_csv}};

std::unique_ptr<TableParser> open_parser(const std::filesystem::path& file,
                                         std::span<const std::string> expected) {
  for (const auto& [extension, open] : table_formats)
    if (same_but_for_case(file.extension().string(), extension)) return open(file, expected);
  return open_csv(file, expected);
}

bool take_row(TableParser& parser, TableRow& row, bool with_blank_lines) {
  while (parser.rows.empty() && !parser.ended()) parser.read_more();
  if (parser.rows.empty()) return false;
  auto& first = parser.rows.front();
  if (with_blank_lines && first.blank_lines_above > 0) {
    row = {.line = first.line - first.blank_lines_above--};
    return true;
  }
  row = std::move(first);
  parser.rows.pop_front();
  return true;
}

bool marks_missing(std::string_view cell) {
  constexpr std::array marks{"",     "-",    "NA",    "N/A",     "#N/A",   "#NV",
                             "null", "None", "#NUM!", "#DIV/0!", "#VALUE!"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return same_but_for_case(cell, mark); });
}

}  // namespace

bool is_numeric_cell(const std::string& cell) {
  return parse_local_number(cell, '.') || parse_local_number(cell, ',');
}

std::optional<std::size_t> find_header(const std::deque<TableRow>& rows,
                                       std::span<const std::string> expected) {
  std::optional<std::size_t> header;
  std::pair<int, int> best;
  for (std::size_t i = 0, numeric_rows = 0; i < rows.size() && numeric_rows < 20; ++i) {
    int matches = 0, words = 0, numbers = 0;
    for (const auto& cell : rows[i].cells) {
      for (const auto& name : expected) matches += same_but_for_case(cell, name) ? 1 : 0;
      if (!marks_missing(cell)) ++(is_numeric_cell(cell) ? numbers : words);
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

/// Infers a table's number and date formats.
class TableReader::Notation {
 public:
  Notation(char separator, std::size_t width) : separator_(separator), columns_(width) {}

  void add(const TableRow& record) {
    for (std::size_t i = 0; i < std::min(record.cells.size(), columns_.size()); ++i) {
      const auto& cell = record.cells[i];
      columns_[i].add(cell);
      if (is_doubtful_number(cell))
        ++(cell[cell.size() - 4] == ',' ? doubtful_commas_ : doubtful_points_);
    }
  }

  /// Chooses the decimal separator. Spreadsheets with decimal commas separate cells by semicolons,
  /// so with any other separator "1.234" is evidence of decimal points, and "1,234" is no evidence.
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
  bool is_proven_ = false;  ///< Whether some cell proves the decimal separator.
};

TableReader::TableReader(const std::filesystem::path& file, std::span<const std::string> expected)
    : file_(file.string()), parser_(open_parser(file, expected)) {
  auto& records = parser_->rows;
  const auto header = find_header(records, expected);
  if (!header) throw InputError({file_}, "has no header. Name the columns in its first row.");
  header_ = records[*header];
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(*header) + 1);

  columns_ = header_.cells;
  // NumPy writes its header as a comment.
  if (columns_[0] == "#" && parser_->separator == ' ') columns_.erase(columns_.begin());
  if (!columns_.empty() && columns_[0].starts_with("# ")) columns_[0].erase(0, 2);
  if (parser_->may_name_rows && !records.empty() && records[0].width == header_.width + 1)
    columns_.emplace(columns_.begin());

  notation_ = std::make_unique<Notation>(parser_->separator, columns_.size());
  for (const auto& record : records) notation_->add(record);
  notation_->conclude();
  if (!notation_->is_in_doubt() || parser_->ended() || !is_regular_file(file)) return;
  // Scan the whole file, as a log may take many rows to reach a day above 12, which fixes the date
  // order.
  const int last_seen = records.back().line;
  const auto again = open_parser(file, expected);
  for (TableRow record; take_row(*again, record, false);)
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
    if (!take_row(*parser_, row_, keep_empty && columns_.size() == 1)) return false;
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
