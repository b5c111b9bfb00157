#include "tests/jobs/fixture.hpp"

namespace fieldcast::test {
namespace {

using Doctor = JobTest;

TEST_F(Doctor, PassesASoundMachineAndLeavesOnlyItsJob) {
  create_directory(scratch.path() / "runs");
  scratch.write("site.toml", "scratch = 'runs'");
  const auto checks = json_of("doctor --profile site.toml")["checks"];
  for (const auto* name : {"program", "profile", "store", "scratch", "solver", "job"})
    EXPECT_EQ(checks.at(name).at("ok"), true) << name;
  EXPECT_TRUE(is_empty(scratch.path() / "runs"));
  ASSERT_EQ(library().list().size(), 1);
  EXPECT_EQ(library().list()[0].state, jobs::State::succeeded);
}

TEST_F(Doctor, NamesEveryFaultAndThenSubmitsNothing) {
  scratch.write("site.toml", "partitoin = 'compute'");
  const auto outcome = fieldcast("doctor --profile site.toml --store site.toml/store --json");
  EXPECT_EQ(outcome.status, 1);
  const auto checks = outcome.json()["checks"];
  EXPECT_THAT(checks["profile"]["detail"].get<std::string>(), HasSubstr("mean 'partition'?"));
  EXPECT_THAT(checks["store"]["detail"].get<std::string>(), HasSubstr("cannot be created"));
  EXPECT_EQ(checks["solver"]["ok"], true);
  EXPECT_FALSE(checks.contains("job"));
}

}  // namespace
}  // namespace fieldcast::test
