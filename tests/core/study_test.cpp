#include "core/study.hpp"

#include "core/expression.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

Study parse_study(std::string_view text) { return Study(Section::parse(text, "s.toml")); }

std::string study_error(std::string_view text) {
  return error_of([&] { parse_study(text).root.reject_unknown_keys(); });
}

Expression formula(const std::string& text, std::string_view locals = "", Bounds bounds = {}) {
  const auto study =
      parse_study("value = " + text + "\n[inputs]\nb.range = [1, 3]\nt.range = [0, 1]");
  return {study.root.at("value"), study.inputs, locals, bounds};
}

TEST(Study, KeepsInputsInTheOrderWritten) {
  const auto study = parse_study(R"(
    [inputs.z]
    range = [1, 100]
    scale = "log"
    [inputs.a]
    range = [2, 4])");
  ASSERT_EQ(study.inputs.size(), 2);
  EXPECT_EQ(study.name, "s");
  EXPECT_EQ(study.inputs[0].name, "z");
  EXPECT_DOUBLE_EQ(study.inputs[0].nominal, 10);
  EXPECT_DOUBLE_EQ(study.inputs[1].nominal, 3);
}

TEST(Study, ReadsAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_EQ(parse_study("\xEF\xBB\xBFname = \"a\"\r\n").name, "a");
}

TEST(Study, NamesFileLineAndRemedyOfEachFault) {
  EXPECT_EQ(study_error("\nnmae = 'a'"),
            "s.toml:2: nmae: unknown key. Choose from: name, inputs, units.");
  EXPECT_EQ(study_error("[inputs.a]\nrnge = [0, 1]"),
            "s.toml:2: inputs.a.rnge: unknown key. Did you mean 'range'?");
  EXPECT_THAT(study_error("[inputs.a]\nrange = [0, '1']"),
              AllOf(HasSubstr("s.toml:2: inputs.a.range[2]"), HasSubstr("Write a number")));
  EXPECT_THAT(study_error("[inputs.a]\nrange = [0, nan]"), HasSubstr("finite"));
  EXPECT_THAT(study_error("[inputs.a]\nrange = [1, 0]"), HasSubstr("lower end first"));
  EXPECT_THAT(study_error("[inputs.a]\nrange = [0, 1]\nscale = 'log'"), HasSubstr("above zero"));
  EXPECT_THAT(study_error("[inputs.a]\nrange = [0, 1]\nnominal = 2"), HasSubstr("s.toml:3"));
  EXPECT_THAT(study_error("name = '../x'"), HasSubstr("cannot name an artifact"));
  EXPECT_THAT(study_error("\n\nname = a"), HasSubstr("s.toml:3"));
}

TEST(Section, CanonicalTextIgnoresLayoutButNotTheLastDigit) {
  const auto canonical = [](std::string_view text) { return Section::parse(text, "").canonical(); };
  EXPECT_EQ(canonical("a = 1.5 # note\nb = 'x'"), canonical("b = \"x\"\n\na=15e-1"));
  EXPECT_NE(canonical("a = 0.1"), canonical("a = 0.10000000000000002"));
}

TEST(Expression, NamesACharacterThatOnlyLooksRight) {
  EXPECT_THAT(error_of([] { formula("'b\u00A0+ 1'"); }), HasSubstr("character 2 of"));
}

TEST(Expression, CombinesInputsAndLocals) {
  const auto expression = formula("'b^2 * sin(pi * x) + (z >= 1 ? log(exp(2)) : 0)'", "xyz");
  EXPECT_DOUBLE_EQ(expression(std::vector{3.0, 0.0}, {.x = 0.5, .z = 1}), 11);
  EXPECT_TRUE(expression.uses_any("x"));
  EXPECT_FALSE(expression.uses_any("y"));
  EXPECT_DOUBLE_EQ(formula("'2 * t'")(std::vector{0.0, 0.25}), 0.5);
}

TEST(Expression, InterpolatesAHistory) {
  const auto history = formula("'interp(x, 0, 1, 2, 5, 2, 7, 3, 0)'", "x");
  for (const auto& [x, y] : {std::pair{-1.0, 1.0}, {0.5, 2}, {2, 7}, {2.5, 3.5}, {9, 0}})
    EXPECT_DOUBLE_EQ(history(std::vector{0.0, 0.0}, {.x = x}), y);
}

TEST(Expression, RefusesWhatItWouldMisread) {
  const auto error = [](auto... arguments) { return error_of([&] { formula(arguments...); }); };
  EXPECT_THAT(error("'z = 0'", "xyz"), HasSubstr("lone '='"));
  EXPECT_THAT(error("'0,3'"), HasSubstr("decimals with a point"));
  EXPECT_THAT(error("'210 GPa'"), HasSubstr("without its unit"));
  EXPECT_THAT(error("'2 * B'"), HasSubstr("Did you mean 'b'?"));
  EXPECT_THAT(error("'2 * t'", "t"), HasSubstr("Rename the input 't'"));
  EXPECT_THAT(error("'1 - b'", "", positive), HasSubstr("s.toml:1: value: \"1 - b\" is -1"));
  EXPECT_THAT(error("'1 / (b - 2)'"), HasSubstr("a finite number"));
}

}  // namespace
}  // namespace fieldcast::test
