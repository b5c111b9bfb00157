#include <csignal>
#include <random>
#include <sstream>

#include "runtime/artifact.hpp"
#include "runtime/store.hpp"
#include "tests/links/servers.hpp"

namespace fieldcast::test {
namespace {

class LinkedForgingLine : public LinkTest {
 protected:
  /// The oven's campaign takes minutes, and the links need only something that answers for it.
  LinkedForgingLine() {
    std::string table =
        "diameter,entry_temperature,power1,power2,power3,power4,power5,speed,exit_core\n";
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
      return low + (high - low) * random() / 0x1p32;
    };
    for (int row = 0; row < 60; ++row) {
      const double diameter = between(0.085, 0.12), entry = between(-50, 150);
      const double speed = between(0.03, 0.05);
      table += fmt::format("{},{},", diameter, entry);
      for (int zone = 0; zone < 5; ++zone) table += fmt::format("{},", between(400e3, 900e3));
      table += fmt::format("{},{}\n", speed,
                           1200 + entry / 2 - 12e3 * (diameter - 0.1) - 2e4 * (speed - 0.04));
    }
    scratch.write("oven.csv", table);
    json_of("fit oven.csv --output exit_core --to oven.fcast");
    Store(scratch.path() / "store")
        .publish("oven", "1", load_artifact(scratch.path() / "oven.fcast"));
  }

  const std::string shadow = "simulate $EXAMPLES/forging-line.json --ahead 3600 --every 1200 ";
};

/// What a record says, whichever run made it.
std::string gist_of(Json record) {
  for (const char* key : {"run", "sequence"}) record.erase(key);
  for (auto& value : record)
    if (value.is_number()) value = value.get<double>();
  return record.dump();
}

TEST_F(LinkedForgingLine, ShadowsAStreamAndWritesEachForecastOnceThroughRestarts) {
  json_of(shadow + "--stream $EXAMPLES/forging-stream.jsonl --records unbroken.jsonl");
  std::vector<std::string> expected;
  for (const auto& record : json_lines("unbroken.jsonl")) expected.push_back(gist_of(record));
  EXPECT_THAT(expected.back(), AllOf(HasSubstr(R"("quality":"ok")"), HasSubstr(R"("forecast")")));

  Mosquitto broker;
  Postgres database;
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  set_variable("FIELDCAST_LINK_HISTORIAN", replaced(database.address(), "Pwd=", "Pwd=no"));
  const auto refused = fieldcast(shadow + "--stream link:line --records link:history");
  EXPECT_THAT(refused.errors, HasSubstr("authentication failed for user \"***\""));
  set_variable("FIELDCAST_LINK_HISTORIAN", database.address());

  const auto listen = broker.client("mosquitto_sub", "plant/forging/forecast") + " -c -i listener";
  output_of(listen + " -E");
  const Child listener(
      {{"sh", "-c", "exec " + listen + " > heard"}, current_environment(), scratch.path()});
  start(shadow +
        "--stream link:line --records link:forecast --records link:history "
        "--provenance run.json --json");
  ASSERT_TRUE(has_said("follows the topic"));

  std::istringstream stream(read_file(source_path("examples/forging-stream.jsonl")));
  std::string last_line;
  const auto send = [&](int count) {
    auto lines = last_line;  // As a gateway does that is not sure it was heard.
    for (std::string line; count-- > 0 && std::getline(stream, line);)
      lines += last_line = line + '\n';
    broker.publish("plant/forging/line", lines);
  };
  const auto restart_broker = [&] {
    broker.stop(SIGTERM);
    broker.start();
  };
  send(4);
  ASSERT_TRUE(eventually([&] { return lines_in("heard") == 4; }));
  // The database crashes, and the broker goes down while the twin has a backlog.
  database.stop(SIGQUIT);
  send(4);
  ASSERT_TRUE(has_said("data.history: is down"));
  broker.stop(SIGTERM);
  database.start();
  ASSERT_TRUE(has_said("data.line: is down"));
  broker.start();
  send(3);
  ASSERT_TRUE(has_said("data.forecast: is back"));
  // And both in full flight.
  send(3);
  restart_broker();
  send(100);
  database.stop(SIGINT);
  database.start();
  ASSERT_TRUE(eventually([&] {
    return std::stoul(database.sql("SELECT COUNT(*) FROM forging_records")) >= expected.size();
  })) << text_of("stderr");
  signal(SIGINT);
  const auto outcome = finish();
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.json()["readings"]["repeated"], 4);
  EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("forgot")));
  broker.publish("plant/forging/forecast", "[]");
  ASSERT_TRUE(eventually([&] { return text_of("heard").ends_with("[]\n"); }));

  std::vector<std::string> heard, stored;
  for (const auto& message : json_lines("heard"))
    for (const auto& record : message) {
      heard.push_back(gist_of(record));
      EXPECT_EQ(record["sequence"], heard.size());
    }
  for (const auto& record :
       Json::parse(database.sql("SELECT json_agg(r ORDER BY sequence) FROM forging_records r")))
    stored.push_back(gist_of(record));
  EXPECT_EQ(heard, expected);
  EXPECT_EQ(stored, expected);

  EXPECT_THAT(refused.errors + outcome.errors + outcome.output + text_of("run.json") +
                  text_of("run.readings.jsonl"),
              testing::Not(testing::AnyOf(HasSubstr("s3cret"), HasSubstr("Pwd"))));
  broker.stop(SIGTERM);
  EXPECT_EQ(json_of("reproduce run.json")["matched"], true);
}

}  // namespace
}  // namespace fieldcast::test
