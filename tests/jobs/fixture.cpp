#include "tests/jobs/fixture.hpp"

#include <array>
#include <cmath>

#include "core/lease.hpp"
#include "core/table.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::test {
namespace {

constexpr const char* job_study = R"(name = "cheap"
inputs.a.range = [0, 1]
outputs.y = {}

[model]
type = "command"
command = ["sh", "driver.sh"]

[design]
points = 12
)";

// y = sin(3a).
constexpr const char* job_driver = R"sh(echo "$SLURMD_NODENAME$FIELDCAST_TOKEN" >> "$SCRATCH/calls"
while [ -e "$SCRATCH/hold" ] && [ "$(wc -l < "$SCRATCH/calls")" -gt 4 ]; do
  touch "$SCRATCH/stuck"
  sleep 0.5
done
awk '/"a"/ { printf "{\"y\": %.17g}", sin(3 * $2) }' inputs.json > outputs.json
)sh";

}  // namespace

std::string in_quotes(const std::string& word) {
  return jobs::slurm::shell_words(std::array{word});
}

void JobTest::SetUp() {
  scratch.write("s.toml", job_study);
  scratch.write("driver.sh", job_driver);
  // For the jobs that this process itself starts.
  setenv("SCRATCH", scratch.path().c_str(), 1);
  unsetenv("FIELDCAST_PROFILE");
}

void JobTest::TearDown() {
  for (const auto& status : library().list()) {
    if (HasFailure()) std::cout << as_json(status) << "\n" << shell("cat " + in_quotes(status.log));
    library().cancel(status.id);
  }
  unsetenv("SCRATCH");
}

jobs::Jobs JobTest::library() const {
  return jobs::Jobs(scratch.path() / "store", FIELDCAST_PROGRAM);
}

std::string JobTest::submit(const std::string& arguments) {
  return json_of("submit " + arguments).at("job");
}

void JobTest::hold() const { scratch.write("hold", ""); }
void JobTest::release() const { remove(scratch.path() / "hold"); }

bool JobTest::gets_stuck() const {
  return eventually([&] { return exists(scratch.path() / "stuck"); });
}

jobs::Status JobTest::ending_of(const std::string& id) const { return library().wait(id, 120); }

int JobTest::runner_of(const std::string& id) const {
  const auto holder = Lease::holder(scratch.path() / "store/jobs" / id / "runner");
  return holder.empty() ? 0 : std::stoi(holder.substr(holder.find(' ')));
}

void JobTest::expect_exact_results(const std::string& id) {
  const auto status = ending_of(id);
  ASSERT_EQ(status.state, jobs::State::succeeded) << status.reason;
  TableReader results(status.folder / "results.csv");
  TableReader design(scratch.write("design.csv", fieldcast("design s.toml").output));
  while (design.next()) {
    ASSERT_TRUE(results.next());
    const double a = design.number(design.column("a"));
    EXPECT_EQ(results.number(results.column("a")), a);
    EXPECT_NEAR(results.number(results.column("y")), std::sin(3 * a), 1e-15);
  }
  EXPECT_FALSE(results.next());
}

std::string JobTest::shell(const std::string& command) const {
  Child({{"sh", "-c", fmt::format("({}) > printed 2>&1", command)},
         current_environment(),
         scratch.path()})
      .wait(120);
  return text_of("printed");
}

}  // namespace fieldcast::test
