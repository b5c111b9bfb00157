#include "tests/twin/tank.hpp"
#include "twin/readings.hpp"

namespace fieldcast::test {
namespace {

using twin::Origin;
using Contract = TankTest;

double settled(double from, double to, double time) { return to + (from - to) * std::exp(-time); }

TEST_F(Contract, PredictionStopsAtEachChangeOfAnInputAndMarksItsOrigin) {
  const auto result = run(R"({"horizon": 2.5, "every": 1, "inputs": [
      {"name": "inflow", "origin": "measured", "instants": [0], "values": [2]},
      {"name": "inflow", "origin": "forecast", "instants": [1.5], "values": [5]}]})");
  EXPECT_NEAR(level_in(result), settled(settled(0, 2, 1.5), 5, 1), 1e-14);
  ASSERT_EQ(records.size(), 4U);
  EXPECT_EQ(records[3].as_of, 2.5);
  EXPECT_EQ(records[1].inputs, Origin::measured);
  EXPECT_EQ(records[2].inputs, Origin::forecast);
  EXPECT_EQ(result["provenance"]["steps"], 4);
  EXPECT_EQ(result["provenance"]["seed"], 1);
}

TEST_F(Contract, ARunContinuedFromItsStateIsAnUnbrokenOne) {
  const auto first =
      run(R"({"horizon": 1, "state": {"instant": 7, "mode": "shut", "values": {"level": 3}}})");
  const auto second = run(Json{{"horizon", 1}, {"state", first["state"]}}.dump());
  EXPECT_EQ(second["as_of"], 9);
  EXPECT_NEAR(level_in(second), settled(3, 0, 2), 1e-14);
}

TEST_F(Contract, PredictionEndsAtARefusalOrWhereItsSpreadIsTooWide) {
  const auto refused = run(R"({"horizon": 9, "every": 1,
      "inputs": [{"name": "inflow", "instants": [0, 2], "values": [1, 20]}]})");
  EXPECT_EQ(refused["status"], "refused");
  EXPECT_EQ(refused["as_of"], 2);
  EXPECT_TRUE(refused["outputs"].empty());

  tank.doubt = 0.1;
  const auto wide = run(R"({"horizon": 9, "every": 1, "widths": {"level": 0.7}})");
  EXPECT_EQ(wide["as_of"], 4);
  EXPECT_THAT(wide["stopped"].dump(), HasSubstr("interval of level"));
  EXPECT_EQ(records.back().quality, Status::uncertain);
}

TEST_F(Contract, WhatIfsStartFromTheSameStateAndDrawTheSameNoise) {
  tank.noise = 5;
  const auto result = run(R"({"horizon": 3, "every": 1, "state": {"values": {"level": 4}},
      "inputs": [{"name": "inflow", "instants": [0, 2], "values": [1, 1]}],
      "what_if": [{"name": "more", "inputs": [{"name": "inflow", "values": [3]}]},
                  {"inputs": [{"name": "inflow", "instants": [1], "values": [2]}]}]})");
  const auto change = [&](int scenario) -> double {
    return result["scenarios"][scenario]["differences"]["level"]["mean"];
  };
  EXPECT_NEAR(change(0), settled(0, 2, 3), 1e-12);
  EXPECT_NEAR(change(1), settled(0, 1, 2), 1e-12);
}

TEST_F(Contract, ReplayHoldsMeasuredInputsAndGivesResiduals) {
  const auto result = run(R"({"readings": {"columns": {
      "t": [10, 11, 13], "inflow": [2, null, 7], "level": [0.5, null, 1]}}})");
  const double residual = 1 - settled(0, 2, 3);
  EXPECT_NEAR(result["residuals"]["level"]["bias"], (0.5 + residual) / 2, 1e-14);
  EXPECT_EQ(records.back().provenance, "residual");
  EXPECT_NEAR(records.back().value, residual, 1e-14);
}

TEST_F(Contract, ReplayFromAStateUsesTheInputsMeasuredBeforeIt) {
  const auto result = run(R"({"state": {"instant": 5},
      "readings": {"columns": {"t": [0, 4, 6], "inflow": [9, 3, 8]}}})");
  EXPECT_NEAR(level_in(result), settled(0, 3, 1), 1e-14);
}

TEST_F(Contract, ShadowOutlivesLateReadingsAndRefusalsButDoubtsItsStateAfterwards) {
  const std::string readings =
      R"("readings": {"columns": {"t": [0, 2, 1, 3, 4], "inflow": [1, 20, 1, 1, 1]}}})";
  EXPECT_THAT(error_for("{" + readings), HasSubstr("readings:3"));
  const auto result = run(R"({"mode": "shadow", )" + readings);
  EXPECT_EQ(result["readings"]["skipped"], 1);
  EXPECT_EQ(result["cycles"]["refused"], 1);
  EXPECT_EQ(result["as_of"], 4);
  EXPECT_EQ(result["status"], "uncertain");
  EXPECT_THAT(result["reason"].dump(), HasSubstr("missed the time from 2"));
}

TEST_F(Contract, AReadingDatedFarAheadHidesNoOther) {
  const auto follow = [&](const std::vector<double>& times) {
    std::vector<double> inflows(times.size());
    std::ranges::transform(times, inflows.begin(), [](double t) { return t < 100 ? 2 : 9; });
    return run(
        Json{{"mode", "shadow"}, {"readings", {{"columns", {{"t", times}, {"inflow", inflows}}}}}}
            .dump());
  };
  for (const double wrong : {3600.0, 1e9})
    for (std::ptrdiff_t place = 0; place <= (wrong > 1e8 ? 5 : 4); ++place) {
      std::vector<double> times{0, 1, 2, 3, 4};
      times.insert(times.begin() + place, wrong);
      const auto result = follow(times);
      EXPECT_EQ(result["readings"]["skipped"], 1) << wrong << " at " << place;
      EXPECT_NEAR(level_in(result), settled(0, 2, 4), 1e-14) << wrong << " at " << place;
    }
  EXPECT_EQ(follow({0, 1, 1e9, 1e9, 1e9 + 1, 2, 3})["as_of"], 3);
  // A true pause is believed, also with a late reading after it.
  const auto paused = follow({0, 1, 2, 5000, 3, 5001, 5002});
  EXPECT_EQ(paused["as_of"], 5002);
  EXPECT_EQ(paused["readings"]["taken"], 6);
}

TEST_F(Contract, AReadingFromBeforeALongPauseNeedNotWaitForItsEnd) {
  const std::vector<double> times{0, 1, 2, 1e9, 3, 1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 4};
  const Json columns{{"t", times}, {"inflow", std::vector(times.size(), 2.0)}};
  const auto result = run(Json{{"mode", "shadow"}, {"readings", {{"columns", columns}}}}.dump());
  EXPECT_EQ(result["readings"]["taken"], times.size());
  EXPECT_EQ(result["as_of"], 1e9 + 4);
}

TEST_F(Contract, ForecastsLeaveTheTwinAsItIs) {
  const auto result =
      run(R"({"ahead": 5, "readings": {"columns": {"t": [0, 1], "inflow": [2, 4]}}})");
  EXPECT_NEAR(level_in(result), settled(0, 2, 1), 1e-14);
  const auto& forecast = records.back();
  EXPECT_NEAR(forecast.value, settled(level_in(result), 4, 5), 1e-14);
  EXPECT_EQ(forecast.provenance, "forecast");
  EXPECT_EQ(forecast.as_of - forecast.issued, 5);
  EXPECT_EQ(forecast.inputs, Origin::assumed);
}

TEST_F(Contract, MembersSideBySideStopWhereTheirSpreadIsTooWide) {
  tank.noise = 1;
  tank.about.is_random = true;
  const std::string request = R"({"horizon": 9, "every": 1, "ensemble": {"replications": 2000},
      "widths": {"level": 3}})";
  // After one step the level is a standard normal, whose middle 95% are 3.92 wide.
  const auto result = run(request);
  const auto& level = result["outputs"]["level"];
  EXPECT_EQ(result["as_of"], 1);
  EXPECT_NEAR(level["sd"], 1, 0.07);
  EXPECT_NEAR(level["high"].get<double>() - level["low"].get<double>(), 3.92, 0.35);
  services.threads = 3;
  EXPECT_EQ(run(request)["outputs"], result["outputs"]);
}

TEST_F(Contract, TheSeedAloneDecidesTheNoise) {
  tank.noise = 1;
  const auto first = level_in(run(R"({"horizon": 1})"));
  EXPECT_EQ(level_in(run(R"({"horizon": 1, "seed": 1})")), first);
  EXPECT_NE(level_in(run(R"({"horizon": 1, "seed": 18446744073709551615})")), first);
}

TEST_F(Contract, ABadRequestNamesItsFault) {
  for (const auto& [request, message] : std::map<std::string, std::string>{
           {R"({})", "no horizon"},
           {R"({"horizn": 1})", "Did you mean 'horizon'"},
           {R"({"horizon": -1})", "horizon: is -1"},
           {R"({"horizon": "long"})", "horizon: has the wrong type"},
           {R"({"horizon": 1, "seed": 0.5})", "seed: is 0.5"},
           {R"({"horizon": 1, "every": 1e-20})", "every:"},
           {R"({"horizon": 1, "state": {"mode": "shot"}})", "Did you mean 'shut'"},
           {R"({"inputs": [{"name": "inflw", "values": [1]}]})", "Did you mean 'inflow'"},
           {R"({"inputs": [{"name": "inflow", "instants": [1], "values": [1]}]})",
            "first value at 1"},
           {R"({"inputs": [{"name": "inflow", "instants": [0, -1], "values": [1, 2]}]})",
            "out of order"},
           {R"({"mode": "shadow"})", "readings: are missing"},
           {R"({"readings": {"columns": {"inflow": [1]}}})", "has no time"}})
    EXPECT_THAT(error_for(request), HasSubstr(message)) << request;
}

TEST(Timestamps, AreSecondsSince1970) {
  EXPECT_EQ(twin::parse_timestamp("2001-09-09T01:46:40Z"), 1e9);
  EXPECT_EQ(twin::parse_timestamp("2001-09-09 03:46:40.25+02:00"), 1e9 + 0.25);
  EXPECT_EQ(twin::parse_timestamp("2001-09-09 01:46"), 1e9 - 40);
  EXPECT_EQ(twin::parse_timestamp("2001-09-09"), 1e9 - 6400);
  for (const char* text : {"01/02/2024 10:00", "01-02-03 10:00", "2001-09-09T01:46:40 PM", ""})
    EXPECT_FALSE(twin::parse_timestamp(text)) << text;
}

}  // namespace
}  // namespace fieldcast::test
