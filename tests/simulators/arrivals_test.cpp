#include <cmath>

#include "tests/simulators/models.hpp"

namespace fieldcast::test {
namespace {

/// `source` holds the keys of the source. A switch sets `level` to 1 for a tenth of every 100.
std::unique_ptr<twin::Plant> arrivals(const std::string& source) {
  return plant(R"({"horizon": 1000, "parameters": {"demand": 1}, "variables": {"level": 0},
    "outputs": {"n": "Out.entered", "last": "Out.last_time"},
    "links": [["In", "Out"], ["Switch", "Spent"]],
    "objects": {"Out": {"class": "Sink"}, "Spent": {"class": "Sink"},
      "Switch": {"class": "Source", "interval": "level ? 10 : 90", "on_entry": {"level": "1 - level"}},
      "In": {"class": "Source", )" +
               source + "}}}");
}

TEST(Arrivals, NumberTheIntegralOfTheirRate) {
  for (const auto& [source, count] : std::vector<std::pair<std::string, double>>{
           {R"("rate": "30 < mod(t, 100) < 31 ? 8 : 0")", 80},
           {R"~("rate": "0.1 * (1 - cos(t / 7))")~", 100 - 0.7 * std::sin(1000.0 / 7)},
           {R"~("rate": "t * exp(-t / 10)")~", 100},
           {R"("rate": "level")", 100},
           {R"("rate": 0.1)", 100},
           {R"~("interval": "exponential(mod(t, 50) < 45 ? 900 : 1)")~", 101},
           {R"~("interval": "t < 900 ? 300 * exponential(1) : exponential(2) / 2")~", 103},
           {R"~("interval": "exponential(level ? 1 : 450)")~", 102}}) {
    SCOPED_TRACE(source);
    expect_mean(ensemble(*arrivals(source), R"({"replications": 40})"), "n", count);
  }
}

TEST(Arrivals, KeepTheirDrawWhenAnInputChangesTheirRate) {
  for (const auto* source : {R"("rate": "demand")", R"~("rate": "demand * (t < 1e9)")~",
                             R"~("interval": "exponential(1 / demand)")~"}) {
    Drive steady(arrivals(source)), changed(arrivals(source), {{"demand", 1e-3}});
    changed.to(2000).set("demand", 4).to(2012);
    EXPECT_EQ(changed["n"], steady.to(50)["n"]) << source;
    EXPECT_NEAR(2 + 4 * (changed["last"] - 2000), steady["last"], 1e-8) << source;
  }
}

TEST(Arrivals, GoOnAlikeAfterACopyOrARestoreThoughLongClosed) {
  const auto source = R"~("rate": "demand * (mod(t, 0.1) < 0.05) * (2 + sin(t))")~";
  Drive first(arrivals(source), {{"demand", 0}}), restored(arrivals(source), {{"demand", 0}});
  EXPECT_EQ(first.to(300)["n"], 0);
  Drive copy(first);
  restored.model->set_state(first.model->state());
  EXPECT_NEAR(first.set("demand", 1).to(400)["n"], 100, 40);
  EXPECT_EQ(copy.set("demand", 1).to(400)["last"], first["last"]);
  EXPECT_EQ(restored.set("demand", 1).to(400)["last"], first["last"]);
}

TEST(Arrivals, AreRefusedWhereTheyCouldMeanTwoThings) {
  const auto fault = [](const std::string& source) {
    return error_of([&] { Drive(arrivals(source)).to(100); });
  };
  EXPECT_THAT(fault(R"~("interval": "uniform(1, 2 + t)")~"),
              HasSubstr(R"~(write "at": "t + (uniform(1, 2 + t))")~"));
  EXPECT_THAT(fault(R"("interval": 1, "rate": 1)"), HasSubstr(R"(contradicts "interval")"));
  EXPECT_THAT(fault(R"("rate": "1 - t / 20")"), HasSubstr("Make it at least 0"));
  EXPECT_EQ(Drive(arrivals(R"("interval": "t < 10 ? 4 : 50")")).to(100)["last"], 62);
}

}  // namespace
}  // namespace fieldcast::test
