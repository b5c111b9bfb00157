#include <fmt/ranges.h>

#include <cmath>
#include <deque>
#include <set>

#include "core/settings.hpp"
#include "twin/links/odbc.hpp"
#include "twin/links/outage.hpp"
#include "twin/links/rows.hpp"

// Rows from a database's table, and records to one.
namespace fieldcast::twin {
namespace {

/// A connection that is made again when it is lost.
class DatabaseSession {
 public:
  DatabaseSession(const Link& its_link, const Services& services, bool writes)
      : link(its_link), outage(its_link, services, writes) {}

  /// Calls `work` until it succeeds, and tells it if an earlier call may have had its effect. The
  /// session's first failure is final, so that a wrong password or name is known at once.
  void attempt(const std::function<void(Database&, bool is_repeat)>& work) {
    // Drivers differ in how they report a lost connection, so any fault gets a few fresh ones.
    constexpr int most_faults = 3;
    bool is_repeat = false;
    for (int faults = 0;; is_repeat = true) {
      try {
        if (!database_) database_ = connect_database(link);
        work(*database_, is_repeat);
        has_worked_ = true;
        return outage.end();
      } catch (const DatabaseError& error) {
        if (database_ && !error.is_transient) ++faults;
        database_.reset();
        if (!has_worked_ || faults == most_faults)
          throw WorkError("{} Check {}, and the table.", link.place.locate(error.what()),
                          link.variable());
        outage.pause(error.what());
      }
    }
  }

  [[nodiscard]] std::string table(const Database& database) const {
    return (link.schema.empty() ? "" : database.quoted(link.schema) + ".") +
           database.quoted(link.target);
  }

  /// Names are checked against these, since SQLite takes an unknown one in quotes for a text.
  [[nodiscard]] std::vector<std::string> columns(Database& database) const {
    return database.run(fmt::format("SELECT * FROM {} WHERE 1 = 0", table(database)), {}).columns;
  }

  const Link link;
  Outage outage;

 private:
  std::unique_ptr<Database> database_;
  bool has_worked_ = false;
};

class DatabaseRows final : public RowSource {
 public:
  DatabaseRows(const Link& link, Purpose purpose, const std::vector<std::string>& names,
               const Services& services)
      : session_(link, services, false), follows_(purpose == Purpose::stream) {
    place = link.place;
    session_.attempt([&](Database& database, bool /*is_repeat*/) {
      columns = session_.columns(database);
      compose(database, purpose, names);
    });
    query();
    if (follows_) session_.outage.say(fmt::format("follows the {}.", link.summary()));
  }

  bool next(Json& row) override {
    while (!is_at_hand()) {
      session_.outage.sleep(session_.link.poll);
      query();
    }
    if (taken_ == cells_.size()) return false;
    place.key = fmt::format("{}, row {}", session_.link.place.key, ++count_);
    Json::object_t cells;
    cells.reserve(columns.size());
    for (const auto& column : columns) cells.emplace_back(column, std::move(cells_[taken_++]));
    row = std::move(cells);
    return true;
  }
  [[nodiscard]] bool is_at_hand() const override { return !follows_ || taken_ < cells_.size(); }

 private:
  void compose(const Database& database, Purpose purpose, const std::vector<std::string>& names) {
    const auto& link = session_.link;
    std::vector<const std::string*> order;
    for (const std::string name : {"time", "t", "as_of", "instant"})
      if (const auto* found = find_column(columns, link.column_for(name));
          found != nullptr && order.empty() && std::ranges::count(names, name) == 0)
        order.push_back(found);
    if (!link.key.empty())
      order.insert(purpose == Purpose::history ? order.end() : order.begin(),
                   &column_named(columns, link.key, place));
    if (order.empty())
      throw InputError(place,
                       "has no order of its own. Name the column that gives one as \"key\".");
    key_ = order[0] - columns.data();

    std::vector<std::string> listed;
    listed.reserve(columns.size());
    for (const auto& column : columns) listed.push_back(database.in_full(column));
    selection_ = fmt::format("SELECT {} FROM {} WHERE 1 = 1", fmt::join(listed, ", "),
                             session_.table(database));
    for (const auto& [column, value] : link.where) {
      selection_ +=
          fmt::format(" AND {} = ?", database.quoted(column_named(columns, column, place)));
      const double* number = std::get_if<double>(&value);
      values_.push_back(number == nullptr ? Json(std::get<std::string>(value))
                        : std::abs(*number) < 0x1p53 && *number == std::floor(*number)
                            ? Json(static_cast<std::int64_t>(*number))
                            : Json(*number));
    }
    onward_ = fmt::format(" AND {} >= ?", database.quoted(*order[0]));
    ordering_ = " ORDER BY " + database.quoted(*order[0]);
    if (order.back() != order[0]) ordering_ += ", " + database.quoted(*order.back());
  }

  void query() {
    auto values = values_;
    if (!cursor_.is_null()) values.push_back(cursor_);
    const auto sql = selection_ + (cursor_.is_null() ? "" : onward_) + ordering_;
    session_.attempt(
        [&](Database& database, bool /*is_repeat*/) { cells_ = database.run(sql, values).cells; });
    taken_ = 0;
    if (follows_) keep_new_rows();
  }

  /// More rows may come with a key that has been read, as when it is a time; a key may be rounded
  /// on its way here; and one may lie far ahead by mistake. So the cursor stays below the keys that
  /// came last, and the rows that it gives again are told from the new ones by their contents.
  void keep_new_rows() {
    constexpr std::size_t most_recent = 8;
    const auto width = std::ssize(columns);
    for (auto& cell : cells_)
      if (cell.is_number_float() && std::isnan(cell.get<double>())) cell = nullptr;
    std::vector<Json> fresh;
    for (auto row = cells_.begin(); row != cells_.end(); row += width) {
      if (const auto known = seen_.find(std::vector<Json>(row, row + width));
          known != seen_.end()) {
        seen_.erase(known);
        continue;
      }
      fresh.insert(fresh.end(), row, row + width);
      if (row[key_].is_null() || std::ranges::count(recent_, row[key_]) > 0) continue;
      recent_.push_back(row[key_]);
      if (recent_.size() > most_recent) recent_.pop_front();
    }

    // The database has put the keys in its own order, which may not be ours.
    auto kept = cells_.begin();
    for (auto row = kept; row != cells_.end() && std::ranges::count(recent_, row[key_]) == 0;
         row += width)
      if (!row[key_].is_null() && row[key_] != cursor_) cursor_ = (kept = row)[key_];
    seen_.clear();
    for (; kept != cells_.end(); kept += width) seen_.emplace(kept, kept + width);
    cells_ = std::move(fresh);
  }

  DatabaseSession session_;
  bool follows_;
  std::string selection_;
  std::string onward_;
  std::string ordering_;
  std::vector<Json> values_;
  std::ptrdiff_t key_ = 0;
  Json cursor_;  ///< The least key that is asked for.
  std::deque<Json> recent_;
  std::multiset<std::vector<Json>> seen_;  ///< The rows from the cursor on.
  std::vector<Json> cells_;
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
};

/// Writes each record once: after a failure it asks the table how far the run has got.
class DatabaseSink final : public Sink {
 public:
  DatabaseSink(const Link& link, const Services& services) : session_(link, services, true) {
    session_.attempt([&](Database& database, bool /*is_repeat*/) {
      const auto columns = columns_once_created(database);
      const auto quoted = [&](const std::string& field) {
        return database.quoted(column_named(columns, link.column_for(field), link.place));
      };
      std::vector<std::string> listed;
      listed.reserve(shape_.size());
      for (const auto& field : shape_.items()) listed.push_back(quoted(field.key()));
      const auto table = session_.table(database);
      insertion_ = fmt::format("INSERT INTO {} ({}) VALUES ", table, fmt::join(listed, ", "));
      progress_ = fmt::format("SELECT MAX({}) FROM {} WHERE {} = ?", quoted("sequence"), table,
                              quoted("run"));
    });
  }

  void write(const Record& record) override {
    constexpr std::int64_t most_waiting = 10'000;
    run_ = record.binding.run;
    for (auto& cell : numbered_row(record, ++count_)) cells_.push_back(std::move(cell));
    if (count_ - written_ >= most_waiting) flush();
  }

  void flush() override {
    if (cells_.empty()) return;
    session_.attempt([&](Database& database, bool is_repeat) {
      auto arrived = written_;
      if (is_repeat) {
        const auto last = number_in(database.run(progress_, std::array{Json(run_)}).cells.at(0));
        arrived = static_cast<std::int64_t>(last.value_or(0));
        if (arrived < written_)
          session_.outage.warn(
              fmt::format("has lost {} records that it had committed. Make its commits durable.",
                          written_ - arrived));
      }
      const auto skipped = std::clamp(arrived, written_, count_) - written_;
      insert(database, std::span(cells_).subspan(skipped * shape_.size()));
    });
    cells_.clear();
    written_ = count_;
  }

 private:
  std::vector<std::string> columns_once_created(Database& database) const {
    try {
      return session_.columns(database);
    } catch (const DatabaseError&) {
      const auto quoted = [&](const std::string& field) {
        return database.quoted(session_.link.column_for(field));
      };
      std::string fields;
      for (const auto& field : shape_.items())
        fields += fmt::format("{} {}, ", quoted(field.key()),
                              field.key() == "run"                ? "VARCHAR(32)"
                              : field.value().is_string()         ? "TEXT"
                              : field.value().is_number_integer() ? "BIGINT"
                                                                  : "DOUBLE PRECISION");
      database.run(fmt::format("CREATE TABLE {} ({}PRIMARY KEY ({}, {}))", session_.table(database),
                               fields, quoted("run"), quoted("sequence")),
                   {});
      return session_.columns(database);
    }
  }

  void insert(Database& database, std::span<const Json> cells) const {
    constexpr std::size_t most_rows = 50;  // Some databases bind at most 999 values.
    const auto width = shape_.size();
    const auto marks = fmt::format("({})", fmt::join(std::string(width, '?'), ", "));
    database.begin();
    while (!cells.empty()) {
      const auto rows = std::min(most_rows, cells.size() / width);
      database.run(fmt::format("{}{}", insertion_, fmt::join(std::vector(rows, marks), ", ")),
                   cells.first(rows * width));
      cells = cells.subspan(rows * width);
    }
    database.commit();
  }

  const Json shape_ = numbered_row({}, 0);
  DatabaseSession session_;
  std::string insertion_;
  std::string progress_;
  std::string run_;
  std::vector<Json> cells_;
  std::int64_t count_ = 0;
  std::int64_t written_ = 0;
};

void read_database_keys(Link& link, const Section& section) {
  if (const auto schema = section.find("schema")) link.schema = printable_text(*schema);
  if (const auto key = section.find("key")) link.key = printable_text(*key);
  if (const auto poll = section.find("poll")) link.poll = number_between(*poll, 0.01, 86400);
}

std::unique_ptr<RowSource> open_database_rows(const Link& link, Purpose purpose,
                                              const std::vector<std::string>& names,
                                              const Services& services) {
  return std::make_unique<DatabaseRows>(link, purpose, names, services);
}

std::unique_ptr<Sink> open_database_sink(const Link& link, const Services& services) {
  return std::make_unique<DatabaseSink>(link, services);
}

}  // namespace

extern const LinkType odbc_link{.name = "odbc",
                                .target_key = "table",
                                .variable_hint = "an ODBC connection string, such as DSN=plant",
                                .read_keys = read_database_keys,
                                .open_rows = open_database_rows,
                                .open_sink = open_database_sink,
                                .applies_where = true};

}  // namespace fieldcast::twin
