#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers and dates as a spreadsheet writes them in its own locale.
namespace fieldcast {

/// Parses all of `text` as a number whose decimal separator is `mark`. The thousands separator may
/// be the other of point and comma, a space or an apostrophe.
[[nodiscard]] std::optional<double> parse_local_number(std::string_view text, char mark);

/// Whether `text` is like "1,234", where the mark may be a thousands or a decimal separator.
[[nodiscard]] bool is_doubtful_number(std::string_view text);

/// Converts a date such as "31.01.2027 8:15" or "1/31/27 8:15 AM" to ISO 8601, in both orders of
/// day and month. An order that gives no valid date is empty. For an unambiguous date, such as
/// "31-Jan-27", both are the same.
struct LocalDate {
  explicit LocalDate(std::string_view text);

  std::string day_first;
  std::string month_first;
};

/// Infers a column's number and date formats from its cells.
class ColumnNotation {
 public:
  void add(std::string_view cell);

  /// The count of cells that can have only a decimal comma, less those that can have only a point.
  [[nodiscard]] int commas_over_points() const { return comma_.decimal - point_.decimal; }
  /// Whether `mark` is a thousands separator in this column's cells like "1,234". `by_table` says
  /// that other columns prove the other mark to be the decimal separator.
  [[nodiscard]] bool groups_with(char mark, bool by_table) const;
  /// Empty if the cell is no local date, or the column leaves its order in doubt.
  [[nodiscard]] std::string iso_date(std::string_view cell) const;
  [[nodiscard]] bool has_dates() const { return has_dates_; }
  /// Whether the column's format is still ambiguous, given the table's decimal separator.
  [[nodiscard]] bool is_in_doubt(char decimal_mark) const;

 private:
  struct MarkUse {
    int decimal = 0;      ///< The number of cells that prove this mark to be the decimal separator.
    bool groups = false;  ///< As in "1,234.5" and "1,234,567".
    bool doubtful = false;  ///< As in "1,234".
    bool padded = false;    ///< As in "1,230".
  };
  MarkUse point_;
  MarkUse comma_;
  bool has_hundreds_ = false;  ///< Whether some cell is a three-digit integer.
  bool has_dates_ = false;
  bool has_doubtful_dates_ = false;
  bool needs_day_first_ = false;
  bool needs_month_first_ = false;
};

}  // namespace fieldcast
