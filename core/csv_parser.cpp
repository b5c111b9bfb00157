#include <csv.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/input_file.hpp"
#include "core/table_format.hpp"

namespace fieldcast {
namespace {

/// A file's separator, decimal mark and header are learnt from the blocks that hold so many lines.
constexpr int head_lines = 20;
constexpr std::size_t longest_row = 16 << 20;

char line_end_of(std::string_view head) {
  return head.find('\n') == std::string_view::npos && head.find('\r') < head.size() - 1 ? '\r'
                                                                                        : '\n';
}

/// Splits bytes into rows, with libcsv.
class Splitter {
 public:
  Splitter(char separator, char line_end, std::deque<TableRow>& rows)
      : rows_(rows), separator_(separator), line_end_(line_end) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 18);  // The increment of the cell buffer.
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

  int line = 1;
  int ended_line = 0;          ///< Where the last record or blank line ended.
  std::size_t open_bytes = 0;  ///< The bytes read since `ended_line`.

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
      splitter.rows_.push_back(
          {cells, splitter.line, width, std::exchange(splitter.blank_lines_, 0)});
    else if (splitter.ended_line < splitter.line)
      ++splitter.blank_lines_;
    cells.clear();
    splitter.ended_line = splitter.line;
    splitter.open_bytes = 0;
  }

  std::deque<TableRow>& rows_;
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

/// The separator that leaves the most text in numbers, in rows that fit their header; or without
/// such numbers, the most cells.
char choose_separator(std::string_view head, std::span<const std::string> expected) {
  char best = ',';
  std::pair<std::size_t, std::size_t> best_score;
  std::size_t best_width = 0;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    std::deque<TableRow> rows;
    Splitter splitter(separator, line_end_of(head), rows);
    splitter.feed(head);
    splitter.finish();
    const auto header = find_header(rows, expected);
    const auto width = header ? rows[*header].width : 0;
    const auto most_cells = width + (has_row_names(head, separator) ? 1 : 0);
    std::pair<std::size_t, std::size_t> score;
    for (const auto& record : rows) {
      if (record.cells.size() < 2) continue;
      if (separator != ' ' && score.first == 0) score.second += record.cells.size();
      if (record.cells.size() > most_cells) continue;
      for (const auto& cell : record.cells) score.first += is_numeric_cell(cell) ? cell.size() : 0;
    }
    if (score > best_score)
      std::tie(best, best_score, best_width) = std::tuple(separator, score, width);
  }
  // In a table with one heading, commas can only be decimal separators.
  return best == ',' && best_width == 1 ? '|' : best;
}

class CsvParser final : public TableParser {
 public:
  CsvParser(const std::filesystem::path& file, std::span<const std::string> expected)
      : place_{file.string()}, file_(file) {
    auto head = read_head();
    if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
    separator = choose_separator(head, expected);
    may_name_rows = has_row_names(head, separator);
    splitter_.emplace(separator, line_end_of(head), rows);
    feed(head);
  }

  void read_more() override { feed(file_.read_block()); }
  [[nodiscard]] bool ended() const override { return file_.ended(); }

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
    splitter_->feed(bytes);
    const int open_line = splitter_->ended_line + 1;
    if (splitter_->open_bytes > longest_row) refuse_long_row(open_line);
    if (file_.ended() && !splitter_->finish())
      throw InputError({place_.file, open_line},
                       "starts a quoted cell that never ends. Close the quote, or remove it.");
  }

  Place place_;
  InputFile file_;
  std::optional<Splitter> splitter_;
};

}  // namespace

std::unique_ptr<TableParser> open_csv(const std::filesystem::path& file,
                                      std::span<const std::string> expected) {
  return std::make_unique<CsvParser>(file, expected);
}

}  // namespace fieldcast
