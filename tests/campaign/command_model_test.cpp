#include "campaign/models/command_model.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

class CommandModelTest : public testing::Test {
 protected:
  std::unique_ptr<Model> model_with(const std::string& keys) {
    return make_command_model(
        Study(scratch.write("s.toml", "inputs.a.range = [0, 1]\n[outputs.y]\n[model]\n" + keys)));
  }
  Result run(const std::string& script, const std::string& keys = "") {
    scratch.write("my $driver.sh", script);
    const std::vector<Request> requests{{.inputs = {0.1 + 0.2}}};
    return model_with("command = ['sh', 'my $driver.sh']\n" + keys)->run(requests).at(0);
  }

  Scratch scratch;
};

TEST_F(CommandModelTest, PassesValuesExactlyThroughItsFiles) {
  EXPECT_THAT(run("sed s/a/y/ inputs.json > outputs.json").outputs,
              testing::ElementsAre(0.1 + 0.2));
}

TEST_F(CommandModelTest, SaysWhyAPointFailed) {
  EXPECT_THAT(run("echo no licence >&2; exit 3").failure,
              AllOf(HasSubstr("status 3"), HasSubstr("no licence")));
  EXPECT_THAT(run("kill -SEGV $$").failure, HasSubstr("signal 11"));
  EXPECT_THAT(run("true").failure, HasSubstr("left no outputs.json"));
  EXPECT_THAT(run(R"(echo '{"y": NaN}' > outputs.json)").failure, HasSubstr("NaN"));
  EXPECT_THAT(run(R"(echo '{"z": 1}' > outputs.json)").failure, HasSubstr("no number for 'y'"));
  EXPECT_THAT(run("sleep 600", "timeout = 0.05").failure, HasSubstr("timeout"));
}

TEST_F(CommandModelTest, TriesAgainAfterAKillFromOutside) {
  const auto script = fmt::format(
      R"(mkdir {}/once && kill -9 $$; echo '{{"y": 2}}' > outputs.json)", scratch.path().string());
  EXPECT_THAT(run(script).outputs, testing::ElementsAre(2));
}

TEST_F(CommandModelTest, CopiesItsFilesAndDependsOnThem) {
  scratch.write("answer", R"({"y": 5})");
  EXPECT_THAT(run("mv answer outputs.json", "files = ['answer']").outputs, testing::ElementsAre(5));

  const std::string keys = "command = ['cp', './answer', 'outputs.json']";
  const auto before = model_with(keys)->provenance();
  scratch.write("answer", R"({"y": 6})");
  EXPECT_NE(model_with(keys)->provenance(), before);
  EXPECT_THAT(model_with(keys)->solve({.inputs = {0}}).outputs, testing::ElementsAre(6));
}

TEST_F(CommandModelTest, StaysTheSameModelOncePythonHasCachedItsImports) {
  const std::string keys = "command = ['true']\nfiles = ['lib']";
  create_directories(scratch.path() / "lib/__pycache__");
  scratch.write("lib/mesher.py", "");
  const auto before = model_with(keys)->provenance();
  scratch.write("lib/__pycache__/mesher.cpython-311.pyc", "");
  EXPECT_EQ(model_with(keys)->provenance(), before);
}

TEST_F(CommandModelTest, RefusesAProgramThatCannotRun) {
  scratch.write("driver", "");
  EXPECT_THAT(error_of([&] { model_with("command = ['driver']"); }),
              AllOf(HasSubstr("s.toml:4"), HasSubstr("'./driver'")));
  EXPECT_THAT(error_of([&] { model_with("command = ['./driver']"); }), HasSubstr("chmod"));
}

TEST_F(CommandModelTest, FillsInTemplates) {
  scratch.write("outputs.json.template",
                R"({"x": {"n": {{seed + 1e6}}}, "y": {{ a > 0 ? 10 * a : 0 :.2f}}})");
  EXPECT_THAT(run("grep -q 1000000 outputs.json", "templates = ['outputs.json.template']").outputs,
              testing::ElementsAre(3));
  scratch.write("deck", "one\r\ntwo {{b}}\r\n");
  EXPECT_THAT(error_of([&] { run("", "templates = ['deck']"); }),
              AllOf(HasSubstr("deck:2"), HasSubstr("'b'")));
}

// The expected files are as Dakota 6.16 writes them.
TEST_F(CommandModelTest, WritesDakotasParameters) {
  EXPECT_EQ(run("grep -vE '^ +[0-9]+ eval_id$' $1; exit 1", "format = 'dakota'").notes.at(0),
            R"(                                          1 variables
                      3.000000000000000e-01 a
                                          1 functions
                                          1 ASV_1:y
                                          1 derivative_variables
                                          1 DVV_1:a
                                          0 analysis_components
                                          0 metadata
)");
  EXPECT_THAT(
      run("cat $1; exit 1", "format = 'dakota_aprepro'").notes.at(0),
      testing::StartsWith(R"(                    { DAKOTA_VARS     =                      1 }
                    { a               =  3.000000000000000e-01 }
)"));
}

TEST_F(CommandModelTest, BelievesEachLabelThatNamesAnOutput) {
  const auto result_of = [&](const char* text) {
    scratch.write("driver.sh", fmt::format("echo '{}' > $2", text));
    const std::vector<Request> requests{{.inputs = {0.5}}};
    return model_with("format = 'dakota'\ncommand = ['sh', 'driver.sh']\n[outputs.z]\n[outputs.zz]")
        ->run(requests)
        .at(0);
  };
  for (const auto* text : {"1 2 3", "1 a 2 b 3 c", "3 ZZ 1 Y 2 z", "2 z 3 other 1 y", "1 a 2 z 3"})
    EXPECT_THAT(result_of(text).outputs, testing::ElementsAre(1, 2, 3)) << text;
  EXPECT_THAT(result_of("2 z 1 a 3 b").failure, HasSubstr("label 'a' names none"));
  EXPECT_THAT(result_of("1 y 2 y 3 zz").failure, HasSubstr("two numbers for 'y'"));
}

TEST_F(CommandModelTest, ReadsDakotasResults) {
  create_directory(scratch.path() / "kept");
  const auto result_of = [&](const char* text) {
    scratch.write("kept/results", text);
    return run("cp kept/results $2", "format = 'dakota'\nfiles = ['kept']");
  };
  for (const auto* text : {"2.5", " +2.5e+00 f\r\n", "0.25D+01 y\n[ 1 2 ]\n"})
    EXPECT_THAT(result_of(text).outputs, testing::ElementsAre(2.5)) << text;
  EXPECT_THAT(result_of("FAIL").failure, HasSubstr("reported a failure"));
  EXPECT_THAT(result_of("1 2").failure, HasSubstr("has 2 numbers"));
  EXPECT_THAT(result_of("2,5").failure, HasSubstr("'2,5'"));
}

}  // namespace
}  // namespace fieldcast::campaign
