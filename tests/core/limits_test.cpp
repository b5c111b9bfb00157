#include <nlohmann/json.hpp>

#include "core/expression.hpp"
#include "core/json_text.hpp"
#include "core/study.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

/// `count` copies of `pattern`, in which {0} stands for the copy's number.
std::string repeated(const std::string& pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

std::string reading_error(const std::string& name, std::string_view text) {
  const Scratch scratch;
  return error_of([&] { static_cast<void>(Study(scratch.write(name, text)).root.canonical()); });
}

TEST(Limits, BoundTheNestingOfToml) {
  EXPECT_EQ(reading_error("s.toml", repeated("a.", 999) + "a = 1"), "no error");
  for (const auto& key : {repeated("a.", 200'000) + "a = 1", "[" + repeated("a.", 200'000) + "a]"})
    EXPECT_THAT(reading_error("s.toml", "\n" + key), HasSubstr("s.toml:2: has a key of more than"));
  EXPECT_THAT(reading_error("s.toml", "a = " + repeated("[", 200'000)), HasSubstr("nested"));
  EXPECT_EQ(reading_error("s.toml", "a = [" + repeated("{0}.5, ", 20'000) + "]"), "no error");
}

TEST(Limits, BoundTheNestingAndWidthOfJson) {
  const auto error_for = [](const std::string& text) {
    return error_of([&] { static_cast<void>(parse_json(text, "m.json")); });
  };
  EXPECT_EQ(error_for(repeated("[", 100) + repeated("]", 100)), "no error");
  EXPECT_THAT(error_for(repeated("[", 200'000)), HasSubstr("more than 100 deep"));
  EXPECT_THAT(error_for("{" + repeated("\"{0}\": 0, ", 200'000)), HasSubstr("25000 keys"));
  EXPECT_EQ(parse_json("[" + repeated("{{\"a\": {0}}}, ", 100'000) + "{}]", "").size(), 100'001);
  EXPECT_THAT(error_for("{\"a\": 1,\n\"a\": 2}"), HasSubstr("\"a\" stands twice"));
  EXPECT_THAT(error_for("[1,\n1e999]"), HasSubstr("m.json:2: holds a number too large"));
  EXPECT_THAT(error_for("[1,\n2,]\n"), AllOf(HasSubstr("m.json:2"), HasSubstr("comma after")));
}

TEST(Limits, BoundTheSizeOfAFile) {
  const Scratch scratch;
  const auto file = scratch.write("s.toml", std::string(100'000, '\n'));
  resize_file(file, std::uintmax_t{1} << 30);
  EXPECT_THAT(error_of([&] { Study{file}; }), HasSubstr("larger than 256 MiB"));
  EXPECT_THAT(reading_error("s.toml", std::string_view("\xFF\xFE"
                                                       "a\0",
                                                       4)),
              HasSubstr("UTF-16"));
}

TEST(Limits, BoundTheInputsAndTheLengthOfAFormula) {
  const auto inputs = [](int count) { return repeated("inputs.a{0}.range = [0, 1]\n", count); };
  EXPECT_EQ(reading_error("s.toml", inputs(1000)), "no error");
  EXPECT_THAT(reading_error("s.toml", inputs(1001)), HasSubstr("s.toml:1001"));

  const auto nested = [](int depth) {
    return Expression(repeated("(", depth) + "1" + repeated(")", depth), {}, {})({});
  };
  EXPECT_EQ(nested(9999), 1);
  EXPECT_THAT(error_of([&] { nested(10'000); }), HasSubstr("a formula may have 19999"));
}

}  // namespace
}  // namespace fieldcast::test
