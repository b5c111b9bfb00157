#include <csignal>

#include "tests/links/servers.hpp"

namespace fieldcast::test {
namespace {

class BrokerLinks : public LinkTest {
 protected:
  BrokerLinks() {
    write_tank(R"(data.in = { type = "mqtt", connection = "shop", topic = "plant/tank/+" }
      data.hasty = { type = "mqtt", connection = "shop", topic = "plant/tank/+", patience = 0.3 }
      data.now = { type = "mqtt", connection = "shop", topic = "plant/now" }
      data.plan = { type = "mqtt", connection = "shop", topic = "plant/plan" }
      data.forbidden = { type = "mqtt", connection = "shop", topic = "office/news" })");
  }
};

TEST_F(BrokerLinks, GiveARetainedStateAndSeries) {
  const Mosquitto broker;
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  set_variable("http_proxy", fmt::format("http://127.0.0.1:{}", broker.port));
  broker.publish("plant/now", R"({"time": "2001-09-09T01:46:40Z", "level": 3})", true);
  broker.publish("plant/plan", R"({"t": [1e9, 1000000001], "inflow": [2, 5]})", true);
  const auto result =
      json_of("simulate tank.toml --rtol 1e-10 --state link:now --forecast link:plan --horizon 2");
  EXPECT_NEAR(result["outputs"]["level"]["mean"], tank_level(tank_level(3, 2, 1), 5, 1), 1e-5);
}

TEST_F(BrokerLinks, GiveAWholeStateFromSeveralTopicsOrNone) {
  const Mosquitto broker;
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  scratch.write("pair.toml", R"(
    states = { a = { initial = 0, rate = "0" }, b = { initial = 0, rate = "0" } }
    outputs.sum = "a + b"
    data.now = { type = "mqtt", connection = "shop", topic = "plant/pair/#", patience = 1.5 })");
  const std::string run = "simulate pair.toml --horizon 1 --state link:now";
  broker.publish("plant/pair/a", R"({"t": 8, "a": 3})", true);
  EXPECT_THAT(fieldcast(run).errors, HasSubstr("has no message with b after"));
  broker.publish("plant/pair/b", R"({"t": 7, "b": 40})", true);
  const auto result = json_of(run);
  EXPECT_EQ(result["outputs"]["sum"]["mean"], 43);
  EXPECT_EQ(result["as_of"], 9);
}

TEST_F(BrokerLinks, KeepWithinTheBrokersPacketSize) {
  const std::string run = "simulate tank.toml --horizon 50 --every 1 --records link:plan";
  {
    const Mosquitto broker("max_packet_size 1500");
    set_variable("FIELDCAST_LINK_SHOP", broker.address());
    // The broker drops a client that sends more, so every message that it confirms was within.
    const auto outcome = fieldcast(run);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("closed the connection")));
  }
  const Mosquitto broker("max_packet_size 200");
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  EXPECT_THAT(fieldcast(run).errors, HasSubstr("packets of at most 200 bytes"));
}

TEST_F(BrokerLinks, OutliveGarbledMessagesAndABrokerThatForgets) {
  Mosquitto broker("persistence false");
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  start("simulate tank.toml --rtol 1e-10 --stream link:in --records out.jsonl --json");
  ASSERT_TRUE(has_said("follows the topic"));
  broker.publish("plant/tank/a", R"({"t": 0, "inflow": 2}
    {"t": 0.5, "inflow":
    {"t": 0.6, "inflow": "high"}
    [1, 2]
    [{"t": 1, "inflow": 5}, {"t": 1, "inflow": 5}, {"t": 2}])");
  ASSERT_TRUE(eventually([&] { return lines_in("out.jsonl") == 3; }));
  broker.stop(SIGKILL);
  broker.start();
  ASSERT_TRUE(has_said("is back"));
  broker.publish("plant/tank/b", R"({"t": 3})");
  ASSERT_TRUE(eventually([&] { return lines_in("out.jsonl") == 4; }));
  signal(SIGTERM);
  const auto outcome = finish();
  EXPECT_THAT(outcome.errors, HasSubstr("forgot the session"));
  EXPECT_EQ(outcome.json()["readings"]["garbled"], 3);
  EXPECT_EQ(outcome.json()["readings"]["repeated"], 1);
  EXPECT_NEAR(outcome.json()["outputs"]["level"]["mean"], tank_level(tank_level(0, 2, 1), 5, 2),
              1e-6);
  scratch.write("result.json", outcome.output);
  EXPECT_THAT(fieldcast("reproduce result.json").errors, HasSubstr("were not kept"));
}

TEST_F(BrokerLinks, GetWhatWasPublishedWhileTheTwinWasAway) {
  Mosquitto broker;
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  start("simulate tank.toml --stream link:in --horizon 2 --json");
  ASSERT_TRUE(has_said("follows the topic"));
  signal(SIGSTOP);
  broker.stop(SIGTERM);
  broker.start();
  broker.publish("plant/tank/a", "{\"t\": 0}\n{\"t\": 1}\n{\"t\": 2}\n{\"t\": 3}");
  signal(SIGCONT);
  EXPECT_EQ(finish().json()["cycles"]["ok"], 3);
}

TEST_F(BrokerLinks, FailLoudlyAndWithoutTheirCredentials) {
  Mosquitto broker;
  const auto expect_failure = [&](const Outcome& outcome, const std::string& message) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr(message), testing::Not(HasSubstr("s3cret"))));
  };
  set_variable("FIELDCAST_LINK_SHOP", replaced(broker.address(), "s3cret", "s3cret2"));
  expect_failure(fieldcast("simulate tank.toml --stream link:in"), "Not authorized");
  set_variable("FIELDCAST_LINK_SHOP", broker.address());
  expect_failure(fieldcast("simulate tank.toml --horizon 1 --records link:forbidden"),
                 "what this user may publish");
  expect_failure(fieldcast("simulate tank.toml --horizon 1 --state link:hasty"), "got no message");
  EXPECT_THAT(fieldcast("simulate tank.toml --horizon 1 --records link:in").errors,
              HasSubstr("wildcard"));

  std::filesystem::remove(scratch.path() / "stderr");
  start("simulate tank.toml --stream link:hasty");
  ASSERT_TRUE(has_said("follows the topic"));
  broker.stop(SIGTERM);
  expect_failure(finish(), "stayed down for 0.3 s");
}

TEST_F(BrokerLinks, TrustOnlyACertificateThatIsKnownAndNamesTheHost) {
  const Scratch keys;
  const auto folder = keys.path().string();
  output_of(
      "cd " + folder +
      "; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
      "-out certificate -subj /CN=broker -addext subjectAltName=IP:127.0.0.1; chmod -R a+rX .");
  const Mosquitto broker(fmt::format("certfile {0}/certificate\nkeyfile {0}/key", folder));
  const auto address = replaced(broker.address(), "mqtt:", "mqtts:");
  const std::string run = "simulate tank.toml --horizon 1 --records link:plan";
  set_variable("FIELDCAST_LINK_SHOP", address);
  EXPECT_THAT(fieldcast(run).errors, HasSubstr("trusted certificate"));
  set_variable("SSL_CERT_FILE", folder + "/certificate");
  EXPECT_EQ(fieldcast(run).status, 0);
  set_variable("FIELDCAST_LINK_SHOP", replaced(address, "127.0.0.1", "localhost"));
  EXPECT_THAT(fieldcast(run).errors, HasSubstr("trusted certificate"));
}

}  // namespace
}  // namespace fieldcast::test
