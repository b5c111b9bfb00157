// What `update` reads.

#include "tests/fuzz/fuzzer.hpp"
#include "updating/measurements/measured_modes.hpp"
#include "updating/measurements/readings.hpp"

namespace fieldcast::test {
namespace {

void read_measured_modes(const std::filesystem::path& file) {
  static const updating::Options options(Study(Section::parse(
      "update.sensors = { a = { at = [0, 0, 1], direction = 'x' }, b = { at = [0, 0, 2], direction "
      "= 'y' } }",
      "study.toml")));
  for (const auto& mode : read_modes(file, options).modes) EXPECT_GT(mode.frequency, 0);
}

TEST(Fuzzed, ModeTable) {
  fuzz_file("modes.csv",
            {"Frequency (Hz),sd (%),damping,weight,model_mode,a,a_imag,b\n"
             "10,1,0.01,1,1,0.5,0.1,1\n20,1,0.02,0,2,1,,-1\n",
             "mode,frequency,x [mm],y,z,direction,value\n1,10,0,0,1,x,1\n1,10,5,0,2,-y,2\n"
             "2,20,0,0,1,x,-1\n",
             "frequency;x;y;z;dx;dy;dz;value;imag\n10,5;0;0;1;1;1;0;1;0\n10,5;0;0;2;0;0;1;2;1\n"},
            read_measured_modes);
}

TEST(Fuzzed, UniversalFile) {
  const auto dataset = [](int type, const std::string& records) {
    return fmt::format("    -1\n{:6}\n{}    -1\n", type, records);
  };
  const std::string titles = "NONE\nNONE\nNONE\nNONE\nNONE\n";
  const auto units =
      dataset(164, "         5mm                  2\n 1.0D+03 1.0D+03 1.0D+00\n 273.15\n");
  const auto system = dataset(18, "  1  1  0  8  1\nSYS\n 0 0 0 1 0 0\n 1 0 1\n");
  const auto nodes = dataset(15, " 7 1 1 8 1.0E+01 2.0E+01 3.0E+01\n 3 0 0 8 0.0 0.0 -5.0E+01\n");
  const auto long_nodes =
      dataset(2411, " 7 0 0 8\n 1.0D+00 2.0D+00 3.0D+00\n 3 0 0 8\n 0.0 0.0 1.0\n");
  const std::string motions = " 3\n 3.0 0.0 0.0\n 7\n 0.0 1.0E+00-4.00000E+00\n";
  const auto normal =
      dataset(55, titles + " 1 2 2 8 2 3\n 2 4 1 1\n 12.5 1.0 0.02 0.0\n" + motions);
  const auto complex = dataset(55, titles +
                                       " 1 3 2 8 5 3\n 2 6 1 1\n -1.0 80.0 0 0 0 0\n"
                                       " 3\n 1 0 0 0 0 1\n 7\n 0 1 2 0 0 0\n");
  const auto general = dataset(2414, " 1\nname\n 1\n" + titles +
                                         " 1 2 2 8 2 3\n 0 0 1 0 0 1 0 0\n 0 0\n"
                                         " 0 12.5 0 1 0.02 0\n 0 0 0 0 0 0\n" +
                                         motions);
  fuzz_file("modes.uff", {units + system + nodes + normal + complex, long_nodes + general},
            read_measured_modes);
}

TEST(Fuzzed, MeasuredOutputs) {
  const std::vector<Input> inputs{{"speed", 0, 1, 0.5}, {"power", 0, 1, 0.5}};
  const std::vector<Output> outputs{{"y"}, {"z"}};
  fuzz_file(
      "readings.csv",
      {"speed,y,z,y_sd,sd\n0.1,5,6,0.1,1\n0.2,,7,,1\n", "output,value,sd\ny,1,0.1\nz,2,0.1\n"},
      [&](const auto& file) {
        if (updating::holds_readings(file, outputs, false))
          static_cast<void>(updating::read_readings(file, inputs, outputs));
      });
}

}  // namespace
}  // namespace fieldcast::test
