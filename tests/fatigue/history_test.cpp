#include <nlohmann/json.hpp>

#include "fatigue/openfast_output.hpp"
#include "fatigue/spectra.hpp"
#include "tests/fatigue/mast.hpp"

namespace fieldcast::test::histories {
namespace {

using testing::ElementsAre;

/// A text output of one channel, "Load", from `first` to `last` seconds in steps of 0.05.
std::string sampled(const std::string& unit, double first, double last,
                    const std::function<double(double)>& value) {
  std::string text = fmt::format("\nA title, with a comma\n\nTime\tLoad\n(s)\t({})\n", unit);
  for (int k = 0; first + 0.05 * k < last + 0.01; ++k)
    text += fmt::format("{:10.4f}\t{:15.8E}\n", first + 0.05 * k, value(first + 0.05 * k));
  return text;
}

std::unique_ptr<Model> model_with(const StudyFolder& folder, const std::string& file) {
  folder.folder.write("run.out", file);
  return make_model(fatigue::make_fatigue_model, folder.study);
}

Solved solve_with(const std::string& study, const std::string& file) {
  const StudyFolder folder(study, mast::geometry);
  return solve(*model_with(folder, file), {});
}

fatigue::TimeSeries read(const std::string& name, const std::string& bytes) {
  const Scratch scratch;
  return fatigue::read_openfast_output(scratch.write(name, bytes),
                                       std::vector<std::string>{"load"});
}

std::string error_reading(const std::string& name, const std::string& bytes) {
  return error_of([&] { read(name, bytes); });
}

template <typename... Values>
std::string packed(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

/// "Other" and "Load" at 10, 10.5 and 11 s, laid out as OpenFAST's WrBinFAST does. "Load" is 1, -2
/// and 4.5.
std::string binary(std::int16_t id) {
  using Short = std::int16_t;
  const int width = id == 4 ? 6 : 10;
  auto bytes = packed(id) + (id == 4 ? packed(Short{6}) : "") + packed(2, 3) +
               (id == 1 ? packed(100.0, -2000.0) : packed(10.0, 0.5)) +
               (id == 3 ? "" : packed(1.0F, 10.0F, 0.0F, -7.0F)) + packed(5) + "Title";
  for (const char* word : {"Time", "Other", "Load", "(s)", "(m)", "(kN-m)"})
    bytes += fmt::format("{:{}}", word, width);
  if (id == 1) bytes += packed(-1000, -950, -900);
  return bytes + (id == 3 ? packed(9.0, 1.0, 9.0, -2.0, 9.0, 4.5)
                          : packed(Short{9}, Short{3}, Short{9}, Short{-27}, Short{9}, Short{38}));
}

TEST(OpenfastOutput, EveryBinaryFormatGivesTheSameSeries) {
  for (std::int16_t id = 1; id <= 4; ++id) {
    const auto series = read("run.outb", binary(id));
    EXPECT_EQ(series.first, 10);
    EXPECT_EQ(series.step, 0.5);
    EXPECT_EQ(series.channels.at(0).unit, "kN-m");
    const auto& values = series.channels[0].values;
    EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(1, -2, 4.5));
    EXPECT_EQ(read("run.outb", binary(id) + "the tail of an earlier, longer run").samples, 3);
  }
}

TEST(OpenfastOutput, TheTextAndBinaryFilesOfOneRunAgree) {
  // OpenFAST 4.1.2 wrote both.
  const std::vector<std::string> names{"TwrBsMyt", "-ReactMYss"};
  const auto text =
      fatigue::read_openfast_output(source_path("tests/fatigue/short-run.out"), names);
  const auto bytes =
      fatigue::read_openfast_output(source_path("tests/fatigue/short-run.outb"), names);
  ASSERT_EQ(text.samples, 21);
  ASSERT_EQ(bytes.samples, 21);
  EXPECT_NEAR(bytes.step, 0.05, 1e-9);
  for (int i = 0; i < 2; ++i) {
    const auto& values = text.channels[i].values;
    EXPECT_EQ(bytes.channels[i].unit, text.channels[i].unit);
    EXPECT_LT((bytes.channels[i].values - values).abs().maxCoeff(),
              (values.maxCoeff() - values.minCoeff()) / 65535);
  }
}

TEST(OpenfastOutput, ABinaryFileThatIsCutAnywhereIsRefused) {
  for (std::int16_t id = 1; id <= 4; ++id)
    for (std::size_t size = 0; size < binary(id).size(); ++size)
      EXPECT_THAT(error_reading("run.outb", binary(id).substr(0, size)),
                  HasSubstr("Copy it again"));
  EXPECT_THAT(error_reading("run.outb", "Time Load"), HasSubstr("name it .out"));
}

TEST(OpenfastOutput, AnOddTextFileIsRefusedAtItsLine) {
  const auto error = [](const std::string& rows) {
    return error_reading("run.out", "Time Load\n(s) (kN)\n0.0 1.00E+03\n0.1 2.00E+03\n" + rows);
  };
  EXPECT_EQ(error("0.2 -3.00E+03"), "no error");
  EXPECT_THAT(error("0.2 3.00"), HasSubstr("run.out:5: is cut short"));
  EXPECT_THAT(error("0.2"), HasSubstr("run.out:5: is cut short"));
  EXPECT_THAT(error("0.2 NaN\n"), HasSubstr("run.out:5: load: has no finite value"));
  EXPECT_THAT(error("0.2 ********\n"), HasSubstr("Widen OutFmt"));
  EXPECT_THAT(error("0.2 1\n0.4 1\n0.5 1\n"), HasSubstr("run.out:6: Time: goes from 0.2 to 0.4"));
  EXPECT_THAT(error_reading("run.out", "Time Load\n0 1\n1 2\n"), HasSubstr("no row of units"));
  EXPECT_THAT(error_reading("run.out", "Time Loads\n(s) (N)\n0 1\n"),
              HasSubstr("Did you mean 'Loads'"));
}

const std::string counting = R"(
  model.history = { file = "run.out", start = 2 }
  outputs.range = { quantity = "equivalent_moment", channels = "Load", slope = 3 })";

TEST(LoadHistory, ARecordedMomentIsCountedAsInTheStandardsExample) {
  // After two rows of transient comes the example of ASTM E1049, whose ranges of 3, 4, 6, 8 and 9
  // have 0.5, 1.5, 0.5, 1 and 0.5 cycles. The unit is spelt as FAST did.
  const auto solved = solve_with(counting,
                                 "Time Load\n(sec) (kN\xB7m)\n0 90\n1 -90\n"
                                 "2 -2\n3 1\n4 -3\n5 5\n6 -1\n7 3\n8 -4\n9 4\n10 -2\n");
  EXPECT_NEAR(solved["range"], 1e3 * std::cbrt((13.5 + 96 + 108 + 512 + 364.5) / 8), 1e-6);
}

TEST(LoadHistory, TwoChannelsBendTheSectionInAnyDirection) {
  const auto solved = solve_with(R"(
    model.history.file = "run.out"
    [outputs]
    along = { quantity = "peak_moment", channels = ["Mx", "My"], azimuth = 45 }
    across = { quantity = "peak_moment", channels = ["Mx", "My"], azimuth = 135 }
    rise = { quantity = "equivalent_moment", channels = ["Mx", "My"], slope = 1 })",
                                 "Time Mx My\n(s) (N*m) (kN-m)\n0 0 0\n1 -1000 1\n");
  EXPECT_NEAR(solved["along"], 1e3 * std::sqrt(2), 1e-6);
  EXPECT_NEAR(solved["across"], 0, 1e-6);
  EXPECT_NEAR(solved["rise"], 0.5e3 * std::sqrt(2), 1e-6);  // One rise is half a cycle.
}

TEST(LoadHistory, TheFileEntersTheProvenance) {
  const StudyFolder folder(counting);
  const auto provenance = [&](double value) {
    return model_with(folder, sampled("N-m", 0, 5, [&](double) { return value; }))->provenance();
  };
  EXPECT_EQ(provenance(1), provenance(1));
  EXPECT_NE(provenance(1), provenance(2));
  EXPECT_NEAR(provenance(1).at("fatigue").at("duration").get<double>(), 3, 1e-9);
}

std::string loaded(const std::string& keys, double modulus) {
  return mast::study(R"(damping = { ratio = 0.01 }
    history = { file = "run.out", on = "top", at = [0, 0, 90], )" +
                         keys + R"( }
    [outputs]
    peak = { quantity = "peak_moment", level = -20 }
    spread = { quantity = "moment_sd", level = -20 }
    travel = { quantity = "equivalent_moment", level = -20, slope = 1, cycles = 0.5 })",
                     modulus);
}

TEST(LoadHistory, AResonanceGrowsFromRestAsInOneOscillator) {
  // The load ends at the height of the resonance, which must not reach round to the start.
  const double natural = std::sqrt(mast::stiffness / mast::mass), ratio = 0.01;
  const auto solved = solve_with(
      loaded(R"(force = ["Load", "", ""], start = 110)", mast::soft),
      sampled("kN", 100, 160, [&](double t) { return 50 + std::sin(natural * (t - 100)); }));
  const double root = std::sqrt(1 - ratio * ratio);
  const Eigen::ArrayXd phase = natural * Eigen::ArrayXd::LinSpaced(5001, 10, 60);
  const Eigen::ArrayXd exact =
      1e3 * mast::height *
      (50 + ((-ratio * phase).exp() * ((root * phase).cos() + ratio / root * (root * phase).sin()) -
             phase.cos()) /
                (2 * ratio));
  EXPECT_NEAR(solved["peak"] / exact.maxCoeff(), 1, 0.003);
  EXPECT_NEAR(solved["spread"] / std::sqrt((exact - exact.mean()).square().mean()), 1, 0.003);
  // On a slope of one, the half cycles sum to the length of the path.
  EXPECT_NEAR(solved["travel"] / (exact.tail(5000) - exact.head(5000)).abs().sum(), 1, 0.005);
}

TEST(LoadHistory, ARisingMomentIsHalfACycleAndNeverJumpsBack) {
  const auto solved = solve_with(loaded(R"(moment = ["Load", "", ""])", mast::rigid),
                                 sampled("kN-m", 0, 100, [](double t) { return t; }));
  EXPECT_NEAR(solved["travel"] / 1e5, 1, 0.003);
  EXPECT_NEAR(solved["peak"] / 1e5, 1, 0.003);
}

TEST(LoadHistory, ARecordedWaveGivesMorisonsInertiaMoment) {
  const auto solved =
      solve_with(mast::study(R"(damping = { ratio = 0.01 }
    history = { file = "run.out", start = 40 }
    waves = { where = "z < 11", depth = 20, diameter = 6, drag_coefficient = 0, elevation = "Load" }
    [outputs]
    spread = { quantity = "moment_sd", level = -20 })",
                             mast::rigid),
                 sampled("m", 0, 120, [](double t) { return 2 * std::cos(pi / 4 * t); }));
  const double k = fatigue::wave_number(0.125, 20), arm = (20 - std::tanh(10 * k) / k) / k;
  EXPECT_NEAR(solved["spread"] / (1025 * 2 * pi * 9 * std::pow(pi / 4, 2) * arm * std::sqrt(2)), 1,
              0.01);
}

TEST(LoadHistory, TheDefaultBandHoldsTheLoads) {
  const auto solved =
      solve_with(loaded(R"(force = ["Load", "", ""])", mast::rigid),
                 sampled("kN", 0, 60, [](double t) { return std::sin(12 * pi * t); }));
  EXPECT_NEAR(solved["spread"] / (1e3 * mast::height / std::sqrt(2)), 1, 0.02);
}

TEST(LoadHistory, LoadsAboveTheBandAreNoted) {
  auto study = loaded(R"(force = ["Load", "", ""])", mast::soft);
  study.insert(study.find("[model]") + 7, "\nband = 5\n");
  const auto solved =
      solve_with(study, sampled("kN", 0, 60, [](double t) { return std::sin(12 * pi * t); }));
  EXPECT_THAT(solved.notes, testing::Contains(HasSubstr("of Load lies above the band")));
}

TEST(LoadHistory, LoadsThatTurnWithAYawedNacelleAreRefused) {
  std::string file = "Time YawBrFxn YawBrFxp NacYaw\n(s) (kN) (kN) (deg)\n";
  for (int step = 0; step <= 60; ++step) file += fmt::format("{} 1 1 30\n", step);
  EXPECT_THAT(
      error_of([&] { solve_with(loaded(R"(force = ["YawBrFxn", "", ""])", mast::rigid), file); }),
      HasSubstr("YawBrFxn turns with the nacelle"));
  EXPECT_NEAR(solve_with(loaded(R"(force = ["YawBrFxp", "", ""])", mast::rigid), file)["peak"] /
                  (1e3 * mast::height),
              1, 0.01);
}

TEST(LoadHistory, OneThatCannotBeRightIsRefused) {
  const auto error = [](const std::string& study, const std::string& unit) {
    return error_of([&] { solve_with(study, sampled(unit, 0, 60, [](double) { return 1; })); });
  };
  EXPECT_THAT(error(counting, "kN"), HasSubstr("is in 'kN', but the study takes it for a moment"));
  EXPECT_THAT(error(counting, "INVALID"), HasSubstr("did not compute it"));
  EXPECT_THAT(error(loaded(R"(force = ["Load", "", ""], start = 70)", mast::soft), "kN"),
              HasSubstr("runs from 0 to 60 s"));
  EXPECT_THAT(error(counting + "\noutputs.m = { quantity = 'moment_sd', level = 0 }", "N-m"),
              HasSubstr("needs a structure"));
}

}  // namespace
}  // namespace fieldcast::test::histories
