#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <span>

#include "core/json.hpp"
#include "twin/links/link.hpp"

namespace fieldcast::twin {

/// What the driver reported, without the credentials.
struct DatabaseError : std::runtime_error {
  DatabaseError(const std::string& message, bool transient)
      : runtime_error(message), is_transient(transient) {}
  bool is_transient;  ///< Whether the error is transient: a lost connection, a timeout or a
                      ///< deadlock.
};

/// One ODBC connection. Every call may throw DatabaseError.
class Database {
 public:
  struct Result {
    std::vector<std::string> columns;
    std::vector<Json> cells;  ///< Row after row: null, numbers, and text for all else.
  };

  virtual ~Database() = default;
  /// Runs a statement, with `values` bound to its parameter markers.
  virtual Result run(const std::string& sql, std::span<const Json> values) = 0;
  /// Starts a transaction, which commit() ends.
  virtual void begin() = 0;
  virtual void commit() = 0;
  /// `name` as a quoted SQL identifier.
  [[nodiscard]] virtual std::string quoted(const std::string& name) const = 0;
  /// The SQL expression that selects the column at full precision.
  [[nodiscard]] virtual std::string in_full(const std::string& name) const = 0;
};

[[nodiscard]] std::unique_ptr<Database> connect_database(const Link& link);

}  // namespace fieldcast::twin
