#include <csignal>

#include "tests/links/servers.hpp"

namespace fieldcast::test {
namespace {

class DatabaseLinks : public LinkTest, public testing::WithParamInterface<std::string> {
 public:
  static void TearDownTestSuite() { postgres.reset(); }

 protected:
  DatabaseLinks() {
    if (is_postgres() && !postgres) postgres = std::make_unique<Postgres>();
    if (is_postgres()) sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    set_variable("FIELDCAST_LINK_ERP",
                 is_postgres() ? postgres->address() : "Driver=SQLite3;Database=" + file());
  }
  [[nodiscard]] bool is_postgres() const { return GetParam() == "PostgreSQL"; }
  [[nodiscard]] std::string file() const { return scratch.path() / "plant.db"; }
  std::string sql(const std::string& statements) {
    return is_postgres() ? postgres->sql(statements)
                         : output_of("sqlite3 -bail -cmd '.timeout 20000' " + file(), statements);
  }
  /// Declares the link NAME to a table, with these further keys.
  static std::string link(const std::string& name, const std::string& table,
                          const std::string& more = "") {
    return fmt::format("data.{} = {{ type = 'odbc', connection = 'erp', table = {}{} }}\n", name,
                       Json(table).dump(), more);
  }
  bool comes_to(const std::string& query, const std::string& answer) {
    return eventually([&] { return sql(query) == answer + "\n"; });
  }

  static inline std::unique_ptr<Postgres> postgres;
};

INSTANTIATE_TEST_SUITE_P(, DatabaseLinks, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& each) { return each.param; });

TEST_P(DatabaseLinks, GiveAPlantItsOrders) {
  sql(R"(CREATE TABLE orders (number INTEGER, line TEXT, product TEXT, released TIMESTAMP, work NUMERIC);
    INSERT INTO orders VALUES (3, 'A', 'hub', '1970-01-01 00:10', 4),
      (1, 'A', 'crank', '1970-01-01 00:00', 2.5), (2, 'A', 'hub', '1970-01-01 00:01', 3),
      (4, 'B', 'hub', '1970-01-01 00:11', 100))");
  scratch.write("shop.json", R"~({"horizon": 50, "time_unit": "min",
    "data": {"erp": {"type": "odbc", "connection": "erp", "table": "orders", "key": "Number",
                     "where": {"line": "A"}, "columns": {"due": "released"}}},
    "tables": {"orders": "link:erp"},
    "objects": {"In": {"class": "Source", "at": "orders.due(arrival)", "arrivals": "orders.rows",
                       "attributes": {"work": "orders.work(arrival)"}},
                "Press": {"class": "Machine", "time": "part.work"}, "Out": {"class": "Sink"}},
    "links": [["In", "Press", "Out"]],
    "outputs": {"done": "Out.entered", "last": "Out.last_time"}})~");
  const auto outputs = json_of("simulate shop.json --provenance run.json")["outputs"];
  EXPECT_EQ(outputs["done"]["mean"], 3);
  EXPECT_EQ(outputs["last"]["mean"], 14);
  EXPECT_EQ(fieldcast("reproduce run.json").status, 0);
  sql("UPDATE orders SET work = 5 WHERE number = 3");
  EXPECT_THAT(fieldcast("reproduce run.json").output, HasSubstr("model has changed"));
}

TEST_P(DatabaseLinks, ReachTheWorkersOfACampaign) {
  sql("CREATE TABLE orders (id INTEGER, size REAL); INSERT INTO orders VALUES (2, 5), (1, 3)");
  write_tank("horizon = 1\ntables.orders = 'link:erp'\noutputs.due = 'inflow * orders.size(2)'\n" +
             link("erp", "orders", ", key = 'id'"));
  scratch.write("study.toml", R"(name = "tank"
    inputs.inflow = { range = [1, 3] }
    model = { type = "twin", file = "tank.toml" }
    outputs.due = {}
    design = { type = "lhs", points = 8, seed = 1 })");
  json_of("simulate study.toml --mode generate");
  EXPECT_NEAR(json_of("predict tank --set inflow=2")["outputs"]["due"]["mean"], 10, 0.01);
}

TEST_P(DatabaseLinks, GiveAStateAndDatedSeriesAndKeepThemForReproduction) {
  sql(R"(CREATE TABLE log (stamp TIMESTAMP WITH TIME ZONE, inflow DOUBLE PRECISION, level REAL);
    INSERT INTO log VALUES ('2001-09-09 01:46:41.5+00:00', 5, NULL),
      ('2001-09-09 01:46:40+00:00', 2, 3), ('2001-09-09 01:46:43+00:00', NULL, 4.5))");
  write_tank(link("log", "log", ", columns.time = 'stamp'"));
  const std::string run = "simulate tank.toml --rtol 1e-10 ";
  const auto ahead =
      json_of(run + "--state link:log --measured link:log --horizon 2 --provenance ahead.json");
  EXPECT_EQ(ahead["as_of"], 1e9 + 5);
  EXPECT_NEAR(ahead["outputs"]["level"]["mean"], tank_level(4.5, 5, 2), 1e-5);
  const auto replay = json_of(run + "--archive link:log --provenance replay.json");
  EXPECT_NEAR(replay["outputs"]["level"]["mean"], tank_level(tank_level(0, 2, 1.5), 5, 1.5), 1e-5);
  EXPECT_EQ(replay["provenance"]["links"]["log"], "table log at FIELDCAST_LINK_ERP");

  sql("DROP TABLE log");
  for (const std::string record : {"ahead.json", "replay.json"})
    EXPECT_EQ(fieldcast("reproduce " + record).status, 0) << record;
  EXPECT_THAT(fieldcast(run + "--archive link:log").errors, HasSubstr("Check FIELDCAST_LINK_ERP"));
}

TEST_P(DatabaseLinks, KeepNamesThatHoldSqlAsText) {
  const std::string table = R"(a"; DROP TABLE kept; -- ? {d '1'} größe)";
  const std::string text = R"(x'); DROP TABLE kept; -- \ ? <b>Größe €</b>)";
  sql(R"(CREATE TABLE kept (t REAL, inflow REAL, "who"" OR 1=1 --" TEXT);
    INSERT INTO kept VALUES (0, 2, ''' OR ''ü''=''ü'), (1, 2, ''' OR ''ü''=''ü'), (2, 9, 'b'))");
  write_tank(fmt::format("name = {}\n", Json(text).dump()) +
             link("in", "kept", R"(, where = { 'who" OR 1=1 --' = "' OR 'ü'='ü" })") +
             link("typo", "kept", ", where.whom = 'whom'") +
             link("out", table, R"(, columns.value = 'v", ?) --')"));
  EXPECT_EQ(json_of("simulate tank.toml --archive link:in --records link:out")["as_of"], 1);
  EXPECT_EQ(sql(fmt::format(
                R"(SELECT model, ROUND(1000 * "v"", ?) --") = 1264 FROM "{}" WHERE as_of = 1)",
                replaced(table, "\"", "\"\""))),
            text + (is_postgres() ? "|t\n" : "|1\n"));
  EXPECT_EQ(sql("SELECT COUNT(*) FROM kept"), "3\n");
  EXPECT_THAT(fieldcast("simulate tank.toml --archive link:typo").errors,
              HasSubstr("has no column 'whom'"));
}

TEST_P(DatabaseLinks, FollowATableOfRecordsThatAlsoTakesTheResults) {
  write_tank(link("all", "records", ", poll = 0.02"));
  json_of("simulate tank.toml --horizon 0 --records link:all");
  const auto measure = [&](int sequence, const char* name, double instant, double value) {
    sql(
        fmt::format("INSERT INTO records (run, sequence, name, as_of, value, provenance) "
                    "VALUES ('gauge', {}, '{}', {}, {}, 'measured')",
                    sequence, name, instant, value));
  };
  measure(1, "inflow", 10, 2);
  start("simulate tank.toml --rtol 1e-10 --stream link:all --records link:all --json");
  const std::string answers = "SELECT COUNT(*) FROM records WHERE provenance = 'simulated'";
  ASSERT_TRUE(comes_to(answers, "2"));
  measure(2, "inflow", 11, 5);
  ASSERT_TRUE(comes_to(answers, "3"));
  measure(3, "level", 11, 1.5);  // At the time that was read last.
  ASSERT_TRUE(comes_to(answers, "4"));
  measure(4, "inflow", 13, 0);
  ASSERT_TRUE(comes_to(answers, "5"));
  signal(SIGINT);
  const auto result = finish().json();
  EXPECT_EQ(result["readings"]["taken"], 4);
  EXPECT_NEAR(result["outputs"]["level"]["mean"], tank_level(tank_level(0, 2, 1), 5, 2), 1e-6);
  EXPECT_NEAR(std::stod(sql("SELECT value FROM records WHERE provenance = 'residual'")),
              1.5 - tank_level(0, 2, 1), 1e-6);
}

TEST_P(DatabaseLinks, LoseNoRowToALongKeyOrToOneFarAhead) {
  sql("CREATE TABLE log (t DOUBLE PRECISION, inflow DOUBLE PRECISION)");
  write_tank(link("log", "log", ", poll = 0.02"));
  std::ptrdiff_t rows = 0;
  const auto add = [&](int second, int inflow) {
    sql(fmt::format("INSERT INTO log VALUES ({}.654327, {})", 1'700'000'000 + second, inflow));
    ++rows;
  };
  const auto is_answered = [&] {
    return eventually([&] { return lines_in("out.jsonl") == rows; });
  };
  add(0, 1);
  start("simulate tank.toml --rtol 1e-10 --stream link:log --records out.jsonl --json");
  for (int second = 0; second < 12; ++second) {
    ASSERT_TRUE(is_answered());
    add(second, 2);
    ASSERT_TRUE(is_answered());
    if (second == 5) {
      sql("INSERT INTO log VALUES (3.3e9, 9)");
      add(++second, 1);
    }
    add(second + 1, 1);
  }
  ASSERT_TRUE(is_answered());
  signal(SIGINT);
  const auto result = finish().json();
  EXPECT_EQ(result["readings"]["taken"], rows);
  EXPECT_EQ(result["readings"]["skipped"], 1);
  EXPECT_EQ(result["readings"]["repeated"], 0);
  EXPECT_EQ(result["as_of"], 1'700'000'012.654327);
}

TEST_P(DatabaseLinks, KeepTheRecordsOfEqualRunsApart) {
  write_tank(link("out", "results"));
  for (int i = 0; i < 2; ++i)
    json_of("simulate tank.toml --set inflow=1 --horizon 120 --every 0.01 --records link:out");
  EXPECT_EQ(sql("SELECT COUNT(*), MAX(sequence), COUNT(DISTINCT as_of) FROM results GROUP BY run"),
            "12001|12001|12001\n12001|12001|12001\n");
}

using PostgresLinks = LinkTest;

TEST_F(PostgresLinks, WriteOnceWhatWasCommittedButNeverConfirmed) {
  Postgres database;
  set_variable("FIELDCAST_LINK_ERP", database.address());
  write_tank(
      R"(data.in = { type = "odbc", connection = "erp", table = "log", key = "id", poll = 0.02 }
    data.out = { type = "odbc", connection = "erp", table = "results" })");
  json_of("simulate tank.toml --horizon 0 --records link:out");
  // Without its key, the table would take a record twice.
  database.sql(R"(ALTER TABLE results DROP CONSTRAINT results_pkey; TRUNCATE results;
    CREATE TABLE log (id SERIAL, t REAL, inflow REAL); INSERT INTO log (t, inflow) VALUES (0, 2))");
  const auto comes_to = [&](const std::string& query, const std::string& answer) {
    return eventually([&] { return database.sql(query) == answer; });
  };
  start("simulate tank.toml --stream link:in --records link:out --horizon 3 --json");
  ASSERT_TRUE(comes_to("SELECT COUNT(*) FROM results", "1\n"));

  // A commit that waits for an absent standby is durable, but its client hears nothing.
  database.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'; SELECT pg_reload_conf()");
  ASSERT_TRUE(comes_to("SHOW synchronous_standby_names", "absent\n"));
  for (int instant = 1;; ++instant) {  // Until the setting has reached every process.
    ASSERT_LT(instant, 20);
    database.sql(fmt::format(
        "SET synchronous_commit = local; INSERT INTO log (t, inflow) VALUES ({} / 10.0, 2)",
        instant));
    std::string waiting;
    ASSERT_TRUE(eventually([&] {
      waiting = database.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
      return !waiting.empty() ||
             database.sql("SELECT COUNT(*) FROM results") == fmt::format("{}\n", instant + 1);
    }));
    if (!waiting.empty()) break;
  }
  database.sql("ALTER SYSTEM RESET synchronous_standby_names");
  database.stop(SIGQUIT);
  ASSERT_TRUE(has_said("data.out: is down"));
  database.start();
  database.sql("INSERT INTO log (t, inflow) VALUES (3, 2), (4, 2)");
  const auto outcome = finish();
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(database.sql("SELECT as_of FROM results ORDER BY sequence"),
            database.sql("SELECT t FROM log WHERE t <= 3 ORDER BY id"));

  database.stop(SIGINT);
  EXPECT_EQ(fieldcast("simulate tank.toml --horizon 0 --records link:out").status, 1);
}

}  // namespace
}  // namespace fieldcast::test
