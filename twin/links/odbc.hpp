#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <span>

#include "core/json.hpp"
#include "twin/links/link.hpp"

namespace fieldcast::twin {

/// What the driver reported, without the credentials.
struct DatabaseError : std::runtime_error {
  DatabaseError(const std::string& message, bool may_pass)
      : runtime_error(message), is_passing(may_pass) {}
  bool is_passing;  ///< A lost connection, a timeout or a deadlock, and no fault of the statement.
};

/// One ODBC connection. Every call may throw DatabaseError.
class Database {
 public:
  struct Result {
    std::vector<std::string> columns;
    std::vector<Json> cells;  ///< Row after row: null, numbers, and text for all else.
  };

  virtual ~Database() = default;
  /// Runs a statement with a value bound to each of its marks.
  virtual Result run(const std::string& sql, std::span<const Json> values) = 0;
  /// Until commit(), the statements take effect all together or not at all.
  virtual void begin() = 0;
  virtual void commit() = 0;
  /// `name` as an identifier, whatever it holds.
  [[nodiscard]] virtual std::string quoted(const std::string& name) const = 0;
  /// What selects that column with every digit of its numbers.
  [[nodiscard]] virtual std::string in_full(const std::string& name) const = 0;
};

[[nodiscard]] std::unique_ptr<Database> connect_database(const Link& link);

}  // namespace fieldcast::twin
