// Campaigns that meet crashes, kills, time limits and full disks, through the real programs.

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "core/random.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class ResilienceTest : public ProgramTest {
 protected:
  /// A study of y = a, whose driver first runs `prelude` with the point's value in $a.
  void write_study(int points, const std::string& prelude) {
    scratch.write("s.toml", fmt::format(R"(inputs.a.range = [0, 1]
outputs.y = {{}}
model = {{ type = "command", command = ["sh", "driver.sh"] }}
surrogate = {{ type = "polynomial", degree = 1 }}
design.points = {})",
                                        points));
    scratch.write("driver.sh",
                  "a=$(sed -n 's/.*: //p' inputs.json)\necho $a >> \"$SCRATCH/calls\"\n" + prelude +
                      "\nsed s/a/y/ inputs.json > outputs.json");
  }

  /// A rank, its launcher, a driver or a guard: any but `fieldcast` itself.
  void kill_any_process(RandomStream& random) {
    std::vector<int> found;
    for (const int process : processes())
      if (process != std::stoi(text_of("pid"))) found.push_back(process);
    if (!found.empty()) kill(found[random.below(found.size())], SIGKILL);
  }
};

TEST_F(ResilienceTest, APointThatCrashesItsRankIsSetAsideWithItsLog) {
  write_study(8,
              "if [ $a = 0.3125 ]; then kill -SEGV $PPID; sleep 600; fi\n"
              "if [ $a = 0.5625 ]; then seq 200; exit 3; fi");
  EXPECT_EQ(json_of("run s.toml --ranks 2")["points"], Json({{"ok", 6}, {"failed", 2}}));
  EXPECT_THAT(text_of("s.run/results.csv"), HasSubstr("0.3125,,failed,it crashed when run alone"));
  EXPECT_THAT(text_of("s.run/failures.log"),
              AllOf(HasSubstr("Segmentation fault"), HasSubstr("\n1\n2\n3\n")));
  EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));
  const auto calls = lines_in("calls");
  json_of("run s.toml --ranks 1");
  EXPECT_EQ(lines_in("calls"), calls);
}

TEST_F(ResilienceTest, ACrashCostsNoOtherWorkerItsRun) {
  // The first run is still under way when both tries of the second have crashed.
  write_study(6, R"sh(if mkdir "$SCRATCH/first"; then
      until [ "$(cat "$SCRATCH/crashes" | wc -l)" = 2 ]; do sleep 0.05; done; sleep 0.3
    elif mkdir "$SCRATCH/second" || grep -qx $a "$SCRATCH/crashes"; then
      echo $a >> "$SCRATCH/crashes"; kill -SEGV $PPID; sleep 600
    fi)sh");
  EXPECT_EQ(json_of("run s.toml --ranks 3")["points"], Json({{"ok", 5}, {"failed", 1}}));
  EXPECT_EQ(lines_in("calls"), 6 + 1);
}

TEST_F(ResilienceTest, RanksOutnumberTheCoresAndAreBoundToNone) {
  write_study(4, R"(grep Cpus_allowed_list /proc/self/status >> "$SCRATCH/masks")");
  const auto own = read_file("/proc/self/status");
  for (const auto ranks : {2U, std::min(std::thread::hardware_concurrency() + 1, 9U)})
    json_of(fmt::format("run s.toml --ranks {0} --dir {0}", ranks));
  std::istringstream masks(text_of("masks"));
  for (std::string mask; std::getline(masks, mask);) EXPECT_THAT(own, HasSubstr(mask + "\n"));
  EXPECT_GE(lines_in("masks"), 4);
}

TEST_F(ResilienceTest, AStrayFileOfPetscOptionsChangesNothing) {
  const auto command = R"(solve "$EXAMPLES"/verification/t4.toml --no-errors)";
  const auto expected = json_of(command)["outputs"];
  scratch.write(".petscrc", "-heat_ksp_type preonly\n-heat_pc_type jacobi\n");
  EXPECT_EQ(json_of(command)["outputs"], expected);
}

TEST_F(ResilienceTest, AWorkerKilledFromOutsideIsReplacedAndBlamesNoPoint) {
  write_study(4,
              "if mkdir \"$SCRATCH/1\" || mkdir \"$SCRATCH/2\"; then kill -9 $PPID; sleep 600; fi");
  EXPECT_EQ(json_of("run s.toml --ranks 1")["points"]["ok"], 4);
  EXPECT_EQ(lines_in("calls"), 4 + 2);
}

TEST_F(ResilienceTest, ATimeLimitStopsWithStatus75AndLosesNothing) {
  write_study(6, "[ -e \"$SCRATCH/go\" ] || [ $(wc -l < \"$SCRATCH/calls\") -le 2 ] || sleep 600");
  const auto outcome = fieldcast("run s.toml --ranks 1 --time-limit 2");
  EXPECT_EQ(outcome.status, 75);
  EXPECT_THAT(outcome.errors, HasSubstr("time limit"));
  scratch.write("go", "");
  EXPECT_EQ(json_of("run s.toml --ranks 1 --time-limit 2h")["points"]["ok"], 6);
  EXPECT_LE(lines_in("calls"), 6 + 1);
  EXPECT_EQ(Json::parse(text_of("s.run/progress.json"))["done"], 6);
  EXPECT_EQ(fieldcast("run s.toml --time-limit soon").status, 2);
}

TEST_F(ResilienceTest, AFullDiskStopsTheRunAndFailsNoPoint) {
  write_study(
      6, "[ -e \"$SCRATCH/go\" ] || [ $a != 0.75 ] || LC_ALL=C cp inputs.json /dev/full || exit");
  const auto outcome = fieldcast("run s.toml --ranks 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("the disk is full"));
  scratch.write("go", "");
  EXPECT_EQ(json_of("run s.toml --ranks 1")["points"]["ok"], 6);
  EXPECT_EQ(lines_in("calls"), 6 + 2);
}

TEST_F(ResilienceTest, ADriverThatIsEditedInMidCampaignStopsItAndSpoilsNoPoint) {
  write_study(6, R"sh(if [ $(wc -l < "$SCRATCH/calls") = 3 ]; then
      echo 'echo {\"y\": 9} > outputs.json' > "$SCRATCH/driver.sh"; fi)sh");
  const auto original = text_of("driver.sh");
  const auto outcome = fieldcast("run s.toml --ranks 1");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("changed since this run began"));
  scratch.write("driver.sh", original);
  EXPECT_EQ(json_of("run s.toml --ranks 1")["points"], Json({{"ok", 6}, {"failed", 0}}));
  EXPECT_NEAR(json_of("predict s --set a=0.5")["outputs"]["y"]["mean"], 0.5, 1e-9);
}

// Another command could remove such a folder at the moment when this one needs it.
TEST_F(ResilienceTest, ALoneWorkerUsesNoSharedSessionFolder) {
  write_study(4, R"(ls -R "$SCRATCH/sessions" >> "$SCRATCH/seen")");
  const auto sessions = scratch.path() / "sessions";
  create_directory(sessions);
  setenv("TMPDIR", sessions.c_str(), 1);
  const auto outcome = fieldcast("run s.toml --ranks 1");
  unsetenv("TMPDIR");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_GE(lines_in("calls"), 4);
  EXPECT_THAT(text_of("seen"), testing::Not(HasSubstr("jf.0")));
}

// FIELDCAST_SOAK_KILLS=100 makes this the long soak test.
TEST_F(ResilienceTest, KillsAtRandomMomentsEndWithTheResultsOfAnUnbrokenRun) {
  const char* asked = std::getenv("FIELDCAST_SOAK_KILLS");
  const int kills = asked != nullptr ? std::atoi(asked) : 5;
  // Each point takes a while, and there are enough of them to outlast the kills.
  write_study(12 * kills, "[ -e \"$SCRATCH/hurry\" ] || sleep 0.05\n[ ${a#0.9} = $a ] || exit 1");
  RandomStream random(1, "soak");
  // Most kills should fall among the runs, however long the start takes on a busy machine.
  const auto wait_a_while = [&] {
    const auto calls = lines_in("calls");
    if (random.below(4) > 0) {
      EXPECT_TRUE(eventually([&] { return lines_in("calls") > calls || processes_left() == 0; }));
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(0.3 * random.uniform()));
  };
  for (int done = 0; done < kills; ++done) {
    remove(scratch.path() / "pid");
    start(fmt::format("run s.toml --ranks {}", 1 + random.below(2)));
    ASSERT_TRUE(eventually([&] { return lines_in("pid") == 1; }));
    for (wait_a_while(); random.below(3) == 0 && done + 1 < kills; ++done, wait_a_while())
      kill_any_process(random);
    signal(std::array{SIGKILL, SIGKILL, SIGKILL, SIGTERM, SIGINT, SIGUSR1}[random.below(6)]);
    ASSERT_NE(finish().status, 0) << "the campaign ended before kill " << done;
  }
  RecordProperty("recorded_between_kills", static_cast<int>(lines_in("s.run/journal")));
  scratch.write("hurry", "");
  const auto broken = json_of("run s.toml --ranks 2");
  const auto unbroken = json_of("run s.toml --ranks 1 --dir unbroken");
  EXPECT_EQ(text_of("s.run/results.csv"), text_of("unbroken/results.csv"));
  EXPECT_EQ(broken["artifact"], unbroken["artifact"]);
  EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));
}

}  // namespace
}  // namespace fieldcast::test
