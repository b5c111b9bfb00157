#include "core/backoff.hpp"
#include "core/files.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "runtime/staleness.hpp"
#include "tests/support/support.hpp"
#include "twin/catalogue.hpp"
#include "twin/retraining/monitor.hpp"
#include "twin/retraining/versions.hpp"

namespace fieldcast::test {
namespace {

/// A store with version 1 of "beam", of 40 runs, and a trainer that only takes note of its orders.
class Retraining : public testing::Test {
 protected:
  Retraining() {
    publish("1");
    model = twin::open_model("beam", store.folder())->description();
    scratch.write("beam.toml", "name = 'beam'");
    write_policy("");
    services.trainer = [this](const twin::Order& order) {
      orders[order.key] = order;
      return delivery;
    };
  }

  void publish(const std::string& key, bool passed = true) {
    auto artifact = load_artifact(source_path("tests/runtime/stored/format1-exact.fcast"));
    artifact.manifest.provenance = {.study = "beam.toml", .points = {.ok = 39, .failed = 1}};
    artifact.manifest.inputs[0].low = 0;
    artifact.manifest.inputs[0].high = 1;
    artifact.manifest.quality = QualityRecord{.passed = passed};
    store.publish("beam", key, artifact, passed);
  }
  void write_policy(const std::string& more) {
    services.retraining = scratch.write(
        "policy.toml",
        "study = 'beam.toml'\nfolder = '.'\nwindow = 10\nshare = 0.3\nmost_points = 70\n"
        "limits.a = [0, 2]\n" +
            more);
  }
  /// A run in which the twin is asked for these values of a, and refuses those above 1.
  Json watch(const std::vector<double>& values, const std::string& change = "") {
    twin::Monitor monitor(model, store.folder(), "run", services);
    for (const double a : values)
      monitor.observe(model, 0, std::array{a, 4.0}, a > 1 ? Status::refused : Status::ok);
    if (!change.empty()) monitor.declare_change(change);
    return monitor.finish();
  }

  Scratch scratch;
  Store store{scratch.path() / "store"};
  twin::Description model;
  std::string notes;
  twin::Services services{.notify = [this](const auto& note) { notes += note; }};
  twin::Delivery delivery{"job"};
  std::map<std::string, twin::Order> orders;
};

TEST_F(Retraining, RecordsScatteredRefusalsWithoutActing) {
  std::vector<double> values(50, 0.5);
  for (std::size_t i = 0; i < values.size(); i += 5) values[i] = 1.5;
  const auto report = watch(values);
  EXPECT_TRUE(orders.empty());
  EXPECT_EQ(report["queries"], 10);
  EXPECT_THAT(read_file(report["log"].get<std::string>()), HasSubstr("0,1.5,4,refused,1\n"));
}

TEST_F(Retraining, OrdersOneCampaignThatCoversTheRefusedQueries) {
  watch({0.5, 1.1, 1.25, 1.2});
  watch({1.9, 1.9, 1.9, 1.9});  // Another twin, or this one after a restart.
  ASSERT_EQ(orders.size(), 1U);
  const auto& order = orders.begin()->second;
  EXPECT_EQ(order.ranges.at(0).low, 0);
  EXPECT_DOUBLE_EQ(order.ranges.at(0).high, 1.375);
  EXPECT_EQ(order.points, 55);
}

TEST_F(Retraining, KeepsToTheOperatorsLimits) {
  EXPECT_EQ(watch({5, 5, 5, 5})["beyond_limits"], 4);
  EXPECT_TRUE(orders.empty());

  delivery = {"job", true, "the solver diverged"};
  for (int twin = 0; twin < 4; ++twin) watch({1.99, 1.99, 1.99});
  ASSERT_EQ(orders.size(), 2U);
  EXPECT_EQ(orders.begin()->second.ranges.at(0).high, 2);
  EXPECT_EQ(orders.begin()->second.points, 70);
  EXPECT_THAT(notes, AllOf(HasSubstr("the solver diverged"), HasSubstr("campaigns_per_day")));
}

TEST_F(Retraining, FiresOnADeclaredChangeUnlessTheVersionIsPinned) {
  pin(store, "beam");
  EXPECT_TRUE(watch({}, "new coil")["campaigns"].empty());
  release_pin(store, "beam");
  EXPECT_THAT(watch({}, "new coil")["campaigns"].dump(), HasSubstr("new coil"));
  EXPECT_EQ(orders.begin()->second.points, 40);
}

TEST_F(Retraining, FiresOnAnUpdatedFieldModel) {
  store.publish(field_model_name("beam"), "1", new_artifact("model"));
  EXPECT_THAT(watch({})["campaigns"].dump(), HasSubstr("beam.model@1"));
}

TEST_F(Retraining, NamesTheFaultInAPolicy) {
  write_policy("limits.c = [0, 1]");
  EXPECT_THAT(error_of([&] { watch({}); }), HasSubstr("policy.toml:7"));
  write_policy("windw = 3");
  EXPECT_THAT(error_of([&] { watch({}); }), HasSubstr("windw"));
}

TEST_F(Retraining, ATwinFollowsNewVersionsPinsAndRollbacks) {
  twin::Versions versions(model, store.folder(), {});
  const auto next_version = [&] {
    for (const Backoff backoff; backoff.waited() < 30; backoff.pause())
      if (const auto simulator = versions.take()) return simulator->description().version;
    return 0;
  };
  publish("2", false);
  publish("3");
  EXPECT_EQ(next_version(), 3);
  EXPECT_EQ(roll_back(store, "beam"), 1);
  EXPECT_EQ(next_version(), 1);
  publish("4");
  EXPECT_EQ(store.current("beam"), 1);
  EXPECT_THAT(error_of([&] { roll_back(store, "beam"); }), HasSubstr("no sound version"));
  release_pin(store, "beam");
  EXPECT_EQ(next_version(), 4);
}

}  // namespace
}  // namespace fieldcast::test
