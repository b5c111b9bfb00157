#include <cmath>
#include <numbers>

#include "tests/support/support.hpp"
#include "updating/measurements/measured_modes.hpp"
#include "updating/measurements/readings.hpp"

namespace fieldcast::updating {
namespace {

using test::AllOf;
using test::error_of;
using test::HasSubstr;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

MeasuredModes modes_in(const std::string& text, const std::string& keys = "") {
  const test::Scratch scratch;
  const Study study(scratch.write("study.toml", "[update]\n" + keys));
  return read_modes(scratch.write("modes.csv", text), Options(study));
}

std::string refusal(const std::string& text, const std::string& keys = "") {
  return error_of([&] { static_cast<void>(modes_in(text, keys)); });
}

auto is_near(const Triple& expected) { return Pointwise(DoubleNear(1e-6), expected); }

std::string dataset(int type, const std::string& records) {
  return fmt::format("    -1\n{:6}\n{}    -1\n", type, records);
}

const std::string titles = "NONE\nNONE\nNONE\nNONE\nNONE\n";
const std::string two_nodes =
    dataset(15, R"(         7         0         0         8  1.00000E+01  2.00000E+01  3.00000E+01
         3         0         0         8  0.00000E+00  0.00000E+00 -5.00000E+01
)");
const std::string normal_mode =
    dataset(55, titles + R"(         1         2         2         8         2         3
         2         4         1         1
  1.25000E+01  1.00000E+00  2.00000E-02  0.00000E+00
         3
  3.00000E+00  0.00000E+00  0.00000E+00
         7
  0.00000E+00  0.00000E+00 -4.00000E+00
)");

TEST(ModeTable, NeedsOnlyFrequenciesAndSortsThem) {
  const auto measured = modes_in("frequency,sd\n20,0.1\n0,\n10,\n");
  ASSERT_EQ(measured.modes.size(), 2U);
  EXPECT_EQ(measured.modes[0].frequency, 10);
  EXPECT_EQ(measured.modes[0].number, 3);
  EXPECT_TRUE(std::isnan(measured.modes[0].sd));
  EXPECT_EQ(measured.modes[1].sd, 0.1);
  EXPECT_THAT(measured.notes, ElementsAre(HasSubstr("rigid")));
}

TEST(ModeTable, TakesUnitsFromItsHeadings) {
  const auto mode = modes_in("Mode;Frequency [kHz];sd (%);Damping (%)\n1;1,5;2;0,4\n").modes.at(0);
  EXPECT_DOUBLE_EQ(mode.frequency, 1500);
  EXPECT_DOUBLE_EQ(mode.sd, 30);
  EXPECT_DOUBLE_EQ(mode.damping, 0.004);
  EXPECT_THAT(refusal("frequency (rpm)\n60\n"), AllOf(HasSubstr("rpm"), HasSubstr("Hz")));
}

TEST(ModeTable, GivesTheSameShapesInARowOrAColumn) {
  const auto wide = modes_in("frequency,a,b,b_imag\n5,1,2,0.5\n9,3,-1,0\n", R"(
    sensors.a = { at = [0, 0, 1], direction = "-y" }
    sensors.b = { at = [0, 0, 2], direction = [3, 0, 4] })");
  const auto tall = modes_in(
      "frequency,x,y,z (mm),dx,dy,dz,value,imag\n5,0,0,1000,0,-1,0,1,\n9,0,0,1000,0,-1,0,3,\n"
      "9,0,0,2000,3,0,4,-1,\n5,0,0,2000,3,0,4,2,0.5\n");
  ASSERT_EQ(tall.sensors.size(), 2U);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(wide.modes.at(i).shape, tall.modes.at(i).shape);
    EXPECT_THAT(tall.sensors[i].at, is_near(wide.sensors.at(i).at));
    EXPECT_THAT(tall.sensors[i].direction, is_near(wide.sensors[i].direction));
  }
  EXPECT_THAT(wide.sensors[1].direction, is_near({0.6, 0, 0.8}));
  EXPECT_EQ(wide.modes[0].shape.at(1), std::complex(2.0, 0.5));
}

TEST(ModeTable, NamesWhatIsWrong) {
  EXPECT_THAT(refusal("frequncy\n1\n"), HasSubstr("has no column 'frequency'"));
  EXPECT_THAT(refusal("frequency\n"), HasSubstr("no mode"));
  EXPECT_THAT(refusal("frequency\n3\n-2\n"), HasSubstr("modes.csv:3: frequency: is -2"));
  EXPECT_THAT(refusal("frequency,sd\n,1\n"), HasSubstr("holds no number"));
  EXPECT_THAT(refusal("frequency,x,y,z,direction,value\n1,0,0,0,up,1\n"), HasSubstr("'up'"));
  EXPECT_THAT(refusal("frequency\n1\n", "shape_sigma = 1"), HasSubstr("unknown key"));
  EXPECT_THAT(modes_in("frequency,tip\n1,1\n").notes, ElementsAre(HasSubstr("not used: tip")));
}

TEST(RealShape, IsFoundAtAnyPhase) {
  for (const double phase : {0.0, 0.7, std::numbers::pi / 2, 3.0}) {
    const auto turn = std::polar(2.0, phase);
    const auto real = real_shape({3.0 * turn, not_stated, -4.0 * turn});
    EXPECT_NEAR(std::abs(real[0]), 0.6, 1e-12);
    EXPECT_NEAR(real[2] / real[0], -4.0 / 3, 1e-12);
    EXPECT_TRUE(std::isnan(real[1]));
  }
}

TEST(UniversalFile, LeavesOutComponentsThatWereNotMeasured) {
  const auto measured = modes_in(two_nodes + normal_mode, "length_unit = 'cm'");
  ASSERT_EQ(measured.sensors.size(), 2U);
  EXPECT_THAT(measured.sensors[0].at, is_near({0, 0, -0.5}));
  EXPECT_THAT(measured.sensors[1].direction, is_near({0, 0, 1}));
  EXPECT_EQ(measured.modes.at(0).frequency, 12.5);
  EXPECT_EQ(measured.modes[0].damping, 0.02);
  EXPECT_THAT(measured.modes[0].shape, ElementsAre(3.0, -4.0));
}

TEST(UniversalFile, ReadsComplexPolesWithTouchingNumbersAndWindowsLineEnds) {
  const auto mode = [](const char* pole) {
    return dataset(55,
                   "Pr\374fstand\nNONE\nNONE\nNONE\n    999999         3\n" +
                       fmt::format(R"(         1         3         2         8         5         3
         2         6         0         1
-3.000000E+00{} 0.000000E+00 0.000000E+00 0.000000E+00 0.000000E+00
         3
 1.000000E-02-3.000000E+00 0.000000E+00 0.000000E+00 0.000000E+00 0.000000E+00
         7
0.0000000E+004.0000000E+000.0000000E+000.0000000E+000.0000000E+000.0000000E+00
)",
                                   pole));
  };
  std::string text;
  for (const char letter : mode(" 4.000000E+00") + mode("-4.000000E+00") + two_nodes)
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  const auto measured = modes_in(text);
  ASSERT_EQ(measured.modes.size(), 1U) << "a pole and its conjugate are one mode";
  EXPECT_DOUBLE_EQ(measured.modes[0].frequency, 5 / (2 * std::numbers::pi));
  EXPECT_DOUBLE_EQ(measured.modes[0].damping, 0.6);
  EXPECT_THAT(measured.modes[0].shape,
              ElementsAre(std::complex(0.01, -3.0), std::complex(0.0, 4.0)));
}

TEST(UniversalFile, ReadsTheNewerDatasetsInTheirStatedUnit) {
  const auto measured = modes_in(
      dataset(
          164,
          "         5mm (milli newton)            2\n  1.0D+03  1.0D+03  1.0D+00\n  2.7315D+02\n") +
      dataset(2411,
              "         1         1         1        11\n   2.5000000000000000D+02   0.0D+00  "
              "-1.0D+03\n") +
      dataset(2414, "         1\nMode\n         1\n" + titles +
                        R"(         1         2         3         8         2         6
         0         0         1         0         0         1         0         0
         0         0
  0.00000E+00  7.50000E+00  0.00000E+00  1.00000E+00  1.00000E-02  0.00000E+00
  0.00000E+00  0.00000E+00  0.00000E+00  0.00000E+00  0.00000E+00  0.00000E+00
         1
  1.00000E+00  2.00000E+00  0.00000E+00  9.00000E+00  9.00000E+00  9.00000E+00
)"));
  EXPECT_EQ(measured.modes.at(0).frequency, 7.5);
  EXPECT_EQ(measured.modes[0].damping, 0.01);
  EXPECT_THAT(measured.modes[0].shape, ElementsAre(1.0, 2.0));
  EXPECT_THAT(measured.sensors.at(0).at, is_near({0.25, 0, -1}));
}

TEST(UniversalFile, FollowsLocalCoordinateSystems) {
  // System 2 has its x along the global y. System 3 is cylindrical, about the z of system 2.
  const auto systems = dataset(18, R"(         2         0         0         8         1
TURNED
  1.00000E+00  0.00000E+00  0.00000E+00  1.00000E+00  1.00000E+00  0.00000E+00
  1.00000E+00  0.00000E+00  1.00000E+00
         3         1         2         8         1
ROUND
  0.00000E+00  0.00000E+00  0.00000E+00  1.00000E+00  0.00000E+00  0.00000E+00
  0.00000E+00  0.00000E+00  1.00000E+00
)");
  const auto nodes =
      dataset(15, R"(         3         3         3         8  2.00000E+00  9.00000E+01  5.00000E+00
         7         2         2         8  1.00000E+00  0.00000E+00  0.00000E+00
)");
  const auto sensors = modes_in(systems + nodes + normal_mode).sensors;
  EXPECT_THAT(sensors.at(0).at, is_near({-1, 0, 5}));
  EXPECT_THAT(sensors[0].direction, is_near({-1, 0, 0}));
  EXPECT_THAT(sensors.at(1).at, is_near({1, 1, 0}));
  EXPECT_THAT(refusal(nodes + normal_mode), HasSubstr("coordinate system 3"));
}

TEST(UniversalFile, FollowsSystemsThatAreGivenAsMatrices) {
  // System 1 is turned about z. System 5 is cylindrical, about a line along x through (0, 1, 0).
  const auto file = [](const std::string& first_row) {
    return dataset(2420, "  1\nRig\n  1  0  8\nTURNED\n" + first_row +
                             "\n -0.8 0.6 0\n 0 0 1\n 9 9 9\n"
                             "  5  1  8\nROUND\n 0 1 0\n 0 0 1\n 1.0D+00 0 0\n 0 1 0\n") +
           dataset(2411, "  3  1  1  11\n 1 2 3\n  7  5  5  11\n 4 4 4\n") +
           dataset(55, titles + " 1 2 2 8 2 3\n 2 4 1 1\n 12.5 1 0 0\n 3\n 1 0 0\n 7\n 1 1 0\n");
  };
  const auto sensors = modes_in(file(" 0.6 0.8 0")).sensors;
  ASSERT_EQ(sensors.size(), 3U);
  EXPECT_THAT(sensors[0].at, is_near({1, 2, 3}));
  EXPECT_THAT(sensors[0].direction, is_near({0.6, 0.8, 0}));
  EXPECT_THAT(sensors[1].direction, is_near({0, 0.6, 0.8}));
  EXPECT_THAT(sensors[2].direction, is_near({0, -0.8, 0.6}));
  EXPECT_THAT(refusal(file(" -0.6 -0.8 0")), HasSubstr("right-handed"));
}

TEST(UniversalFile, TakesItsNodesFromAnotherFileOrGoesByFrequency) {
  const test::Scratch scratch;
  const auto nodes = scratch.write("nodes.uff", two_nodes).string();
  EXPECT_EQ(modes_in(normal_mode, "nodes = '" + nodes + "'").sensors.size(), 2U);
  const auto alone = modes_in(normal_mode);
  EXPECT_TRUE(alone.modes.at(0).shape.empty());
  EXPECT_THAT(alone.notes, ElementsAre(HasSubstr("update.nodes")));
}

TEST(UniversalFile, IsRefusedWithItsCause) {
  EXPECT_THAT(refusal(two_nodes), HasSubstr("holds no modes: it has a geometry only"));
  EXPECT_THAT(refusal(dataset(55, titles + "2 1 1 5 2 1\n1 1 1\n0.0\n1\n20.0\n")),
              HasSubstr("not the shapes"));
  EXPECT_THAT(refusal(dataset(15, "1 0 0 8 1.0 oops 3.0\n")), HasSubstr(":3: dataset 15"));
  const auto whole = two_nodes + normal_mode;
  for (auto length = two_nodes.size() + 10; length < whole.size() - 2; length += 7)
    EXPECT_NE(refusal(whole.substr(0, length)), "no error") << length;
}

TEST(Readings, GroupRowsWithTheSameSettings) {
  const test::Scratch scratch;
  const std::vector<Input> inputs{{"speed"}, {"efficiency"}};
  const std::vector<Output> outputs{{"core", "C"}, {"skin", "C"}};
  const auto read = [&](const char* text) {
    return read_readings(scratch.write("readings.csv", text), inputs, outputs);
  };
  for (const auto* text :
       {"speed,skin (C),skin_sd,core\n1,900,5,\n2,800,,700\n1,910,5,\n",
        "speed,output,value,sd\n1,skin,900,5\n2,core,700,\n2,skin,800,\n1,skin,910,5\n"}) {
    const auto measured = read(text);
    ASSERT_EQ(measured.experiments.size(), 2U);
    EXPECT_EQ(measured.experiments[1].at(0), 2);
    ASSERT_EQ(measured.readings.size(), 4U);
    EXPECT_EQ(measured.readings[1].output, 0U);
    EXPECT_EQ(measured.readings[3].experiment, 0U);
    EXPECT_EQ(measured.readings[3].value, 910);
    EXPECT_EQ(measured.readings[3].sd, 5);
  }
  EXPECT_THAT(error_of([&] { read("skin (K)\n1200\n"); }), HasSubstr("unit"));
  EXPECT_THAT(error_of([&] { read("output,value\nskim,1\n"); }), HasSubstr("'skin'"));
}

}  // namespace
}  // namespace fieldcast::updating
