#include "campaign/command_model.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

class CommandModelTest : public testing::Test {
 protected:
  std::unique_ptr<Model> model_with(const std::string& keys) {
    return make_command_model(Study(
        scratch.write("s.toml", "inputs.a.range = [0, 1]\noutputs.y = {}\n[model]\n" + keys)));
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

TEST_F(CommandModelTest, RefusesAProgramThatCannotRun) {
  scratch.write("driver", "");
  EXPECT_THAT(error_of([&] { model_with("command = ['driver']"); }),
              AllOf(HasSubstr("s.toml:4"), HasSubstr("'./driver'")));
  EXPECT_THAT(error_of([&] { model_with("command = ['./driver']"); }), HasSubstr("chmod"));
}

}  // namespace
}  // namespace fieldcast::campaign
