#pragma once

#include "twin/links/rows.hpp"

namespace fieldcast::twin {

/// A link's rows under the model's names: those that its "where" keeps, with its "columns" renamed.
/// A row in the shape of a record becomes one with that record's time and single value.
class TranslatedRows {
 public:
  /// `names` are the model's. A table takes every column, and needs none.
  TranslatedRows(const Link& link, Purpose purpose, std::vector<std::string> names,
                 const Services& services);

  /// Waits for the next row. Unless it may `wait`, it gives false also if none is at hand.
  [[nodiscard]] bool next(Json& row, bool wait = true);
  [[nodiscard]] bool wait_for_more() { return rows_->wait_for_more(); }
  [[nodiscard]] bool was_record() const { return was_record_; }
  /// Whether any row can hold the model's `name`.
  [[nodiscard]] bool may_give(const std::string& name) const;
  [[nodiscard]] const Place& place() const { return rows_->place; }

 private:
  [[nodiscard]] bool is_kept(const Json& row) const;
  /// The model's name for the plant's. `is_loose` tells if they differ in letter case.
  [[nodiscard]] const std::string& ours(const std::string& theirs, bool& is_loose) const;
  [[nodiscard]] bool is_free(const std::string& name) const;
  void rename(Json& row) const;
  /// Converts a row in record form to a time and a value. False if the model does not use the
  /// record.
  [[nodiscard]] bool unpack_record(Json& row) const;

  const Link link_;
  bool is_table_;
  std::vector<std::string> names_;
  std::vector<std::string> known_;   ///< `names_`, and the reserved names such as "time".
  std::vector<std::string> theirs_;  ///< The plant's name for each entry of `known_`.
  std::unique_ptr<RowSource> rows_;
  bool was_record_ = false;
};

}  // namespace fieldcast::twin
