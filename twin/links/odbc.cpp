#include "twin/links/odbc.hpp"

#ifdef FIELDCAST_WITH_ODBC

#include <sql.h>
#include <sqlext.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/table.hpp"
#include "twin/links/shared_library.hpp"

namespace fieldcast::twin {
namespace {

struct OdbcLibrary {
  SharedLibrary library{"libodbc.so.2", "unixODBC (libodbc2)"};
  FIELDCAST_IMPORT(SQLAllocHandle);
  FIELDCAST_IMPORT(SQLBindParameter);
  FIELDCAST_IMPORT(SQLDescribeCol);
  FIELDCAST_IMPORT(SQLDisconnect);
  FIELDCAST_IMPORT(SQLDriverConnect);
  FIELDCAST_IMPORT(SQLEndTran);
  FIELDCAST_IMPORT(SQLExecute);
  FIELDCAST_IMPORT(SQLFetch);
  FIELDCAST_IMPORT(SQLFreeHandle);
  FIELDCAST_IMPORT(SQLFreeStmt);
  FIELDCAST_IMPORT(SQLGetData);
  FIELDCAST_IMPORT(SQLGetDiagRec);
  FIELDCAST_IMPORT(SQLGetInfo);
  FIELDCAST_IMPORT(SQLNumResultCols);
  FIELDCAST_IMPORT(SQLPrepare);
  FIELDCAST_IMPORT(SQLSetConnectAttr);
  FIELDCAST_IMPORT(SQLSetEnvAttr);
};

const OdbcLibrary& odbc() {
  static const OdbcLibrary functions;
  return functions;
}

/// ODBC takes texts that it only reads without const, and small numbers as pointers.
SQLCHAR* odbc_text(const char* text) { return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text)); }
SQLPOINTER odbc_number(std::uintptr_t number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

class OdbcHandle {
 public:
  OdbcHandle(SQLSMALLINT handle_type, SQLHANDLE parent) : type(handle_type) {
    if (!SQL_SUCCEEDED(odbc().SQLAllocHandle(type, parent, &value)))
      throw DatabaseError("ODBC gives no handle.", true);
  }
  OdbcHandle(const OdbcHandle&) = delete;
  OdbcHandle& operator=(const OdbcHandle&) = delete;
  ~OdbcHandle() { free_(type, value); }

  const SQLSMALLINT type;
  SQLHANDLE value = nullptr;

 private:
  decltype(::SQLFreeHandle)* free_ = odbc().SQLFreeHandle;
};

/// The parts of a connection string that no message may repeat, longest first. A part without a
/// key is among them, as it may be the rest of a password.
std::vector<std::string> credentials_in(std::string_view text) {
  std::vector<std::string> found;
  while (!text.empty()) {
    auto part = text.substr(0, text.find(';'));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    const auto sign = part.find('=');
    std::string key(part.substr(0, sign));
    for (char& letter : key)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const auto is_in_key = [&](const char* word) { return key.find(word) != std::string::npos; };
    if (sign != std::string_view::npos) {
      constexpr std::array words{"pwd", "pass", "secret", "token", "key", "uid", "user", "auth"};
      if (std::ranges::none_of(words, is_in_key)) continue;
      part.remove_prefix(sign + 1);
    }
    const auto first = part.find_first_not_of(" {}");
    if (first != std::string_view::npos)
      found.emplace_back(part.substr(first, part.find_last_not_of(" {}") + 1 - first));
  }
  std::ranges::sort(found, std::greater(), &std::string::size);
  return found;
}

bool is_text_type(SQLSMALLINT type) {
  constexpr std::array types{SQL_CHAR,  SQL_VARCHAR,  SQL_LONGVARCHAR,
                             SQL_WCHAR, SQL_WVARCHAR, SQL_WLONGVARCHAR};
  return std::ranges::count(types, type) > 0;
}

class OdbcDatabase final : public Database {
 public:
  /// Apart from the constructor, so that the destructor runs if it fails half way.
  void connect(const Link& link) {
    place_ = link.place;
    const auto address = link.secret();
    if (address.find('=') == std::string::npos || address.starts_with("mqtt"))
      throw InputError(place_, "{} holds no ODBC connection string. Write one such as DSN=plant.",
                       link.variable());
    credentials_ = credentials_in(address);
    check(odbc_.SQLSetEnvAttr(environment_.value, SQL_ATTR_ODBC_VERSION, odbc_number(SQL_OV_ODBC3),
                              0),
          environment_);
    connection_ = std::make_unique<OdbcHandle>(SQL_HANDLE_DBC, environment_.value);
    set(SQL_ATTR_LOGIN_TIMEOUT, 10);
    check(odbc_.SQLDriverConnect(connection_->value, nullptr, odbc_text(address.c_str()), SQL_NTS,
                                 nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT),
          *connection_);
    quote_ = info(SQL_IDENTIFIER_QUOTE_CHAR);
    if (quote_.size() != 1 || quote_ == " ")
      throw InputError(place_, "has a driver that cannot quote names. Use another.");
    const auto product = info(SQL_DBMS_NAME);
    is_typed_ = product != "SQLite";
    // Its driver gives a zoned time as the session's clock shows it, and drops the offset.
    if (product == "PostgreSQL") run("SET TIME ZONE 'UTC'", {});
  }

  ~OdbcDatabase() override {
    statement_.reset();
    if (!connection_) return;
    odbc_.SQLEndTran(SQL_HANDLE_DBC, connection_->value, SQL_ROLLBACK);
    odbc_.SQLDisconnect(connection_->value);
  }

  Result run(const std::string& sql, std::span<const Json> values) override {
    if (sql != prepared_) {
      prepared_.clear();
      statement_ = std::make_unique<OdbcHandle>(SQL_HANDLE_STMT, connection_->value);
      check(odbc_.SQLPrepare(statement_->value, odbc_text(sql.c_str()), SQL_NTS), *statement_);
    }
    prepared_.clear();  // A statement that has failed is not used again.
    std::vector<Parameter> parameters(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) bind(i + 1, values[i], parameters[i]);
    check(odbc_.SQLExecute(statement_->value), *statement_);
    auto result = fetch();
    odbc_.SQLFreeStmt(statement_->value, SQL_CLOSE);
    prepared_ = sql;
    return result;
  }

  void begin() override { set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF); }
  void commit() override {
    check(odbc_.SQLEndTran(SQL_HANDLE_DBC, connection_->value, SQL_COMMIT), *connection_);
    set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON);
  }

  [[nodiscard]] std::string quoted(const std::string& name) const override {
    auto text = quote_;
    for (const char letter : name) text.append(letter == quote_[0] ? 2 : 1, letter);
    return text + quote_;
  }

  /// SQLite turns a real number into 15 digits, unless it is asked for its literal.
  [[nodiscard]] std::string in_full(const std::string& name) const override {
    return is_typed_ ? quoted(name)
                     : fmt::format("CASE typeof({0}) WHEN 'real' THEN quote({0}) ELSE {0} END",
                                   quoted(name));
  }

 private:
  struct Parameter {
    double real;
    SQLBIGINT whole;
    SQLLEN length;
  };

  void check(SQLRETURN outcome, const OdbcHandle& handle) const {
    if (SQL_SUCCEEDED(outcome) || outcome == SQL_NO_DATA) return;
    std::array<char, 6> state{};
    std::array<char, 2048> words{};
    SQLINTEGER code = 0;
    SQLSMALLINT length = 0;
    odbc_.SQLGetDiagRec(handle.type, handle.value, 1, odbc_text(state.data()), &code,
                        odbc_text(words.data()), words.size() - 1, &length);
    std::string message = words.data();
    for (const auto& secret : credentials_)
      for (auto at = message.find(secret); at != std::string::npos;
           at = message.find(secret, at + 3))
        message.replace(at, secret.size(), "***");
    std::ranges::replace_if(
        message, [](unsigned char letter) { return letter < ' '; }, ' ');
    message.erase(message.find_last_not_of(' ') + 1);
    const std::string_view kind = state.data();
    throw DatabaseError(fmt::format("{} (SQLSTATE {}).", message, kind),
                        kind.starts_with("08") || kind.starts_with("40") ||
                            kind.starts_with("57") || kind.starts_with("HYT"));
  }

  void set(SQLINTEGER attribute, std::uintptr_t value) {
    check(odbc_.SQLSetConnectAttr(connection_->value, attribute, odbc_number(value), 0),
          *connection_);
  }

  [[nodiscard]] std::string info(SQLUSMALLINT subject) const {
    std::array<char, 128> text{};
    SQLSMALLINT length = 0;
    check(odbc_.SQLGetInfo(connection_->value, subject, text.data(), text.size(), &length),
          *connection_);
    return text.data();
  }

  void bind(std::size_t position, const Json& value, Parameter& parameter) {
    const auto bind_as = [&](SQLSMALLINT ours, SQLSMALLINT theirs, SQLULEN size, SQLPOINTER data) {
      check(
          odbc_.SQLBindParameter(statement_->value, position, SQL_PARAM_INPUT, ours, theirs, size,
                                 0, data, std::max<SQLLEN>(parameter.length, 0), &parameter.length),
          *statement_);
    };
    if (value.is_string()) {
      const auto& text = value.get_ref<const std::string&>();
      parameter.length = std::ssize(text);
      bind_as(SQL_C_CHAR, SQL_VARCHAR, std::max<SQLULEN>(text.size(), 1), odbc_text(text.c_str()));
    } else if (value.is_number_integer()) {
      parameter.whole = value.get<SQLBIGINT>();
      bind_as(SQL_C_SBIGINT, SQL_BIGINT, 19, &parameter.whole);
    } else {
      parameter.real = value.is_null() ? 0 : value.get<double>();
      parameter.length = value.is_null() ? SQL_NULL_DATA : 0;
      bind_as(SQL_C_DOUBLE, SQL_DOUBLE, 15, &parameter.real);
    }
  }

  Result fetch() {
    constexpr std::size_t most_cells = 50'000'000;
    SQLSMALLINT count = 0;
    check(odbc_.SQLNumResultCols(statement_->value, &count), *statement_);
    Result result;
    std::vector<bool> is_text;
    for (SQLSMALLINT i = 1; i <= count; ++i) {
      std::array<char, 1024> name{};
      SQLSMALLINT length = 0, type = 0, digits = 0, nullable = 0;
      SQLULEN size = 0;
      check(odbc_.SQLDescribeCol(statement_->value, i, odbc_text(name.data()), name.size(), &length,
                                 &type, &size, &digits, &nullable),
            *statement_);
      result.columns.emplace_back(name.data());
      is_text.push_back(is_typed_ && is_text_type(type));
    }
    while (count > 0) {
      const auto outcome = odbc_.SQLFetch(statement_->value);
      check(outcome, *statement_);
      if (outcome == SQL_NO_DATA) break;
      if (result.cells.size() > most_cells)
        throw WorkError("{} more than {} values at once. Narrow it with \"where\", or read a view.",
                        place_.locate("gives"), most_cells);
      for (SQLSMALLINT i = 0; i < count; ++i) result.cells.push_back(cell(i + 1, is_text[i]));
    }
    return result;
  }

  /// Every type can be had as text, which also keeps all the digits of a whole number.
  Json cell(SQLUSMALLINT column, bool is_text) {
    std::string text;
    std::array<char, 4096> part;
    for (SQLLEN left = SQL_NO_TOTAL; left == SQL_NO_TOTAL || left >= std::ssize(part);) {
      const auto outcome =
          odbc_.SQLGetData(statement_->value, column, SQL_C_CHAR, part.data(), part.size(), &left);
      check(outcome, *statement_);
      if (outcome == SQL_NO_DATA) break;
      if (left == SQL_NULL_DATA) return nullptr;
      text += part.data();
    }
    if (is_text) return text;
    if (std::int64_t whole = 0;
        std::from_chars(text.data(), text.data() + text.size(), whole).ec == std::errc()) {
      if (std::to_string(whole) == text) return whole;
      // Keeps text such as "007" as text.
      if (text.find_first_not_of("0123456789") == std::string::npos) return text;
    }
    const auto number = parse_number(text);
    return number ? Json(*number) : Json(text);
  }

  const OdbcLibrary& odbc_ = odbc();
  Place place_;
  std::vector<std::string> credentials_;
  OdbcHandle environment_{SQL_HANDLE_ENV, nullptr};
  std::unique_ptr<OdbcHandle> connection_;
  std::unique_ptr<OdbcHandle> statement_;
  std::string prepared_;
  std::string quote_;
  bool is_typed_ = true;  ///< Whether a column's type holds for each of its values.
};

}  // namespace

std::unique_ptr<Database> connect_database(const Link& link) {
  auto database = std::make_unique<OdbcDatabase>();
  database->connect(link);
  return database;
}

}  // namespace fieldcast::twin

#else

std::unique_ptr<fieldcast::twin::Database> fieldcast::twin::connect_database(const Link& link) {
  throw InputError(link.place, "needs ODBC, which this build lacks. Build with unixodbc-dev.");
}

#endif
