#pragma once

#include <memory>

#include "twin/links/link.hpp"
#include "twin/readings.hpp"
#include "twin/records.hpp"
#include "twin/retraining/services.hpp"

// Adapters that read a link of any type as readings, a state or a table.
namespace fieldcast::twin {

/// The link to a file that the person running the twin has named.
[[nodiscard]] Link link_to_file(const std::filesystem::path& file);

/// The readings that the link holds now, and if it `follows` a table or a topic, all that come.
[[nodiscard]] std::unique_ptr<Source> open_link_source(const Link& link, bool follows,
                                                       const std::vector<std::string>& channels,
                                                       double seconds_per_unit,
                                                       const Services& services);

/// The newest value of each part of the model's state, as a request states them.
[[nodiscard]] Json read_link_state(const Link& link, const Description& model,
                                   const Services& services);

/// All of a link's rows, offered as TableReader offers a file's.
class LinkTable {
 public:
  explicit LinkTable(const Link& link);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool next() { return ++row_ <= rows_.size(); }
  [[nodiscard]] std::string text(std::size_t column) const;
  [[nodiscard]] std::optional<double> try_number(std::size_t column) const;
  [[nodiscard]] InputError not_a_number(std::size_t column) const;
  [[nodiscard]] Place place(std::size_t column) const;
  /// The digest of the table's contents.
  [[nodiscard]] const std::string& digest() const { return digest_; }

 private:
  struct Row {
    Place place;
    std::vector<std::variant<double, std::string>> cells;
  };
  std::vector<std::string> columns_;
  std::vector<Row> rows_;
  std::size_t row_ = 0;
  std::string digest_;
};

}  // namespace fieldcast::twin
