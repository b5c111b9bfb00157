#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class Arguments : public ProgramTest {
 protected:
  static constexpr const char* study = R"(name = "sum"
    inputs = { a.range = [0, 9], b.range = [0, 9] }
    model.type = "formula"
    outputs.y.formula = "10 * a + b"
    design.points = 12)";
};

TEST_F(Arguments, OneSetTakesSeveralValuesButNotTheFileAfterThem) {
  scratch.write("s.toml", study);
  scratch.write("a=7.toml", study);
  for (const char* command : {"solve s.toml --set a=1 b=2", "solve --set a=1 b=2 s.toml",
                              "solve --set=a=1 b=2 a=7.toml", "solve s.toml --set a=1 --set b=2"})
    EXPECT_EQ(json_of(command)["outputs"]["y"], 12) << command;
  json_of("run s.toml --ranks 1");
  EXPECT_NEAR(json_of("simulate sum --set a=3 b=4 --horizon 0")["outputs"]["y"]["mean"], 34, 0.01);
}

TEST_F(Arguments, RunFindsAStoreThatCannotBeWrittenBeforeItWorks) {
  scratch.write("s.toml", study);
  scratch.write("file", "");
  const auto outcome = fieldcast("run s.toml --store file/store");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("cannot be written"), HasSubstr("another store")));
  EXPECT_FALSE(exists(scratch.path() / "sum.run"));
}

TEST_F(Arguments, FitTakesNoIndexColumnForAnInputUnlessItIsNamed) {
  std::string table = "Unnamed: 0,teeth,y\n";
  for (int row = 0; row < 12; ++row) table += fmt::format("{},{},{}\n", 5 * row % 12, row, 2 * row);
  scratch.write("t.csv", table);
  json_of("fit t.csv --output y --to plain.fcast");
  EXPECT_NEAR(json_of("predict plain.fcast --set teeth=4")["outputs"]["y"]["mean"], 8, 1e-3);
  json_of("fit t.csv --output y --to named.fcast --input 'Unnamed: 0' teeth");
  EXPECT_EQ(json_of("inspect named.fcast")["inputs"].size(), 2U);
}

}  // namespace
}  // namespace fieldcast::test
