#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers and dates as a spreadsheet writes them in its own locale.
namespace fieldcast {

/// The number that is the whole of `text`, with `mark` before its decimals. Its thousands may be
/// parted by the other of point and comma, by spaces or by apostrophes.
[[nodiscard]] std::optional<double> parse_local_number(std::string_view text, char mark);

/// Whether `text` is like "1,234", in which the mark may part either thousands or decimals.
[[nodiscard]] bool is_doubtful_number(std::string_view text);

/// A date such as "31.01.2027 8:15" or "1/31/27 8:15 AM", in ISO 8601. Each reading is empty where
/// it gives no date. One that can be read in only one way, such as "31-Jan-27", has both the same.
struct LocalDate {
  explicit LocalDate(std::string_view text);

  std::string day_first;
  std::string month_first;
};

/// What the cells of one column tell of how they are written.
class ColumnNotation {
 public:
  void add(std::string_view cell);

  /// The count of cells that can have only a decimal comma, less those that can have only a point.
  [[nodiscard]] int commas_over_points() const { return comma_.decimal - point_.decimal; }
  /// Whether the column shows that `mark` parts thousands in a cell like "1,234". That the table's
  /// other columns have the other mark before their decimals counts `by_table`.
  [[nodiscard]] bool groups_with(char mark, bool by_table) const;
  /// Empty if the cell is no local date, or the column leaves its order in doubt.
  [[nodiscard]] std::string iso_date(std::string_view cell) const;
  [[nodiscard]] bool has_dates() const { return has_dates_; }
  /// Whether more cells might settle what these leave open, in a table with that decimal mark.
  [[nodiscard]] bool is_in_doubt(char decimal_mark) const;

 private:
  struct MarkUse {
    int decimal = 0;        ///< Cells in which it must stand before decimals, or the other groups.
    bool groups = false;    ///< As in "1,234.5" and "1,234,567".
    bool doubtful = false;  ///< As in "1,234".
    bool padded = false;    ///< As in "1,230".
  };
  MarkUse point_;
  MarkUse comma_;
  bool has_hundreds_ = false;  ///< A whole number of three digits.
  bool has_dates_ = false;
  bool has_doubtful_dates_ = false;
  bool needs_day_first_ = false;
  bool needs_month_first_ = false;
};

}  // namespace fieldcast
