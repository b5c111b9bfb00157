// Jobs on the local back end, through the real program.

#include <sys/stat.h>

#include <csignal>
#include <future>

#include "jobs/prune.hpp"
#include "jobs/schedules.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "runtime/store.hpp"
#include "tests/jobs/fixture.hpp"

namespace fieldcast::test {
namespace {

using jobs::State;
using Local = JobTest;

TEST_F(Local, AJobRunsItsSnapshotAndShowsItsProgress) {
  hold();
  const auto id = submit("s.toml --ranks 1");
  const auto study = text_of("s.toml");
  remove(scratch.path() / "s.toml");
  scratch.write("driver.sh", "exit 1");
  ASSERT_TRUE(gets_stuck());

  Json status;
  EXPECT_TRUE(eventually(
      [&] { return (status = as_json(library().status(id)))["progress"]["done"] == 4; }));
  EXPECT_EQ(json_of("status " + id)["state"], "running");
  EXPECT_EQ(status["progress"]["total"], 12);
  EXPECT_TRUE(status["progress"]["seconds_remaining"].is_number());
  EXPECT_EQ(fieldcast("collect " + id).status, 1);

  release();
  const auto collected = json_of("collect --wait " + id);
  EXPECT_EQ(collected["artifact"], Store(library().store()).resolve("cheap").string());
  EXPECT_EQ(collected["points"]["ok"], 12);
  scratch.write("s.toml", study);
  expect_exact_results(id);
  EXPECT_THAT(fieldcast("logs " + id).output, HasSubstr("Fitting"));
  EXPECT_THAT(fieldcast("jobs").output, AllOf(HasSubstr(id), HasSubstr("succeeded")));
  EXPECT_EQ(json_of("cancel " + id)["state"], "succeeded");

  write_file(collected["artifact"].get<std::string>(), "other bytes");
  EXPECT_THAT(fieldcast("collect " + id).errors, HasSubstr("gone or damaged"));
}

TEST_F(Local, CancelEndsEveryProcessAndLetsTheNextJobRun) {
  hold();
  scratch.write("one.toml", "at_once = 1");
  const auto first = submit("s.toml --ranks 1 --profile one.toml");
  ASSERT_TRUE(gets_stuck());
  const auto second = submit("s.toml --ranks 1 --profile one.toml");
  EXPECT_TRUE(
      eventually([&] { return library().status(second).reason.starts_with("waiting for one"); }));
  EXPECT_EQ(json_of("cancel " + first)["state"], "cancelled");
  EXPECT_TRUE(eventually([&] { return library().status(second).state == State::running; }));
  EXPECT_EQ(json_of("cancel " + second)["state"], "cancelled");
  EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));
  EXPECT_THAT(fieldcast("collect --wait " + first).errors, HasSubstr("was cancelled"));
}

TEST_F(Local, AKilledRunnerResumesWhenAskedAfterButOnlySoOften) {
  hold();
  scratch.write("once.toml", "restarts = 1");
  const auto id = submit("s.toml --ranks 1 --profile once.toml");
  for (int start = 1; start <= 2; ++start) {
    ASSERT_TRUE(eventually(
        [&] { return library().status(id).starts == start && lines_in("calls") == 4 + start; }));
    const int runner = runner_of(id);
    ASSERT_GT(runner, 0);
    kill(runner, SIGKILL);
  }
  const auto status = ending_of(id);
  EXPECT_EQ(status.state, State::failed);
  EXPECT_THAT(status.reason, HasSubstr("--dir " + status.folder.string()));

  release();
  expect_exact_results(submit("s.toml --ranks 1 --dir " + status.folder.string()));
  EXPECT_EQ(lines_in("calls"), 12 + 2);
}

TEST_F(Local, OneKeyGivesOneJobHoweverSubmittersRaceOrDie) {
  // Killed ever later, until one gets through.
  for (int delay = 0;; delay += 1 + delay / 8) {
    start("submit s.toml --ranks 1 --key k");
    ASSERT_TRUE(eventually([&] { return text_of("pid").ends_with('\n'); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    signal(SIGKILL);
    const int status = finish().status;
    remove(scratch.path() / "pid");
    if (status == 0) break;
    ASSERT_EQ(status, 128 + SIGKILL);
  }
  expect_exact_results(library().find("k").value().id);
  EXPECT_EQ(lines_in("calls"), 12);

  const jobs::Submission later{
      .study = scratch.path() / "s.toml", .key = "race", .not_before = 1L << 40};
  std::vector<std::future<jobs::Status>> rivals(6);
  for (auto& rival : rivals)
    rival = std::async(std::launch::async, [&] { return library().submit(later); });
  for (auto& rival : rivals) EXPECT_EQ(rival.get().state, State::queued);
  EXPECT_EQ(library().list().size(), 2);
  EXPECT_THAT(fieldcast("submit s.toml --key k --override design.points=5").errors,
              HasSubstr("Choose a new key"));
  create_directory(scratch.path() / "other");
  scratch.write("other/s.toml", "name = 'other'");
  EXPECT_THAT(fieldcast("submit other/s.toml --key k").errors, HasSubstr("Choose a new key"));
}

TEST_F(Local, BadInputIsRefusedAtOnceAndAFailureKeepsItsCause) {
  for (const auto* command :
       {"submit none.toml", "submit s.toml --backend pbs", "submit s.toml --command fit",
        "submit s.toml --override design.points=x", "submit s.toml --measured none.csv",
        "status ../../s.toml", "cancel 0123456789ab", "schedule s.toml", "prune --keep 0"})
    EXPECT_EQ(fieldcast(command).status, 2) << command;
  EXPECT_THAT(fieldcast("submit s.toml --override 'inputs.a.range[1]=2'").errors,
              testing::StartsWith("error: s.toml:2:"));
  scratch.write("typo.toml", replaced(text_of("s.toml"), "\"sh\"", "\"no-such-solver\""));
  EXPECT_THAT(fieldcast("submit typo.toml").errors, HasSubstr("no program 'no-such-solver'"));
  EXPECT_TRUE(library().list().empty());

  scratch.write("driver.sh", "echo no licence; exit 1");
  const auto status = ending_of(submit("s.toml --ranks 1"));
  EXPECT_EQ(status.state, State::failed);
  EXPECT_THAT(status.reason, HasSubstr("no licence"));
}

TEST_F(Local, OtherCommandsAreJobsToo) {
  const auto id = submit("--command converge $EXAMPLES/verification/t4.toml");
  // The published value of this NAFEMS case is 18.25.
  EXPECT_NEAR(json_of("collect --wait " + id)["outputs"].front()["value"].get<double>(), 18.25,
              0.1);
  const auto solve = fieldcast("submit s.toml --command solve -- --set a=0.5").output;
  EXPECT_DOUBLE_EQ(json_of("collect --wait " + solve.substr(0, 12))["outputs"]["y"].get<double>(),
                   std::sin(1.5));
}

TEST_F(Local, AnUpdateKeepsItsMeasurementsAndPublishesAModel) {
  scratch.write("line.toml",
                "inputs.a.range = [0, 1]\noutputs.y.formula = '2 * a'\nmodel.type = 'formula'");
  const auto measured = scratch.write("m.csv", "y,sd\n0.6,0.001\n");
  const auto id = submit("line.toml --measured m.csv");
  remove(measured);
  const auto result = json_of("collect --wait " + id);
  EXPECT_NEAR(result["parameters"]["a"]["value"].get<double>(), 0.3, 1e-3);
  EXPECT_EQ(result["artifact"], Store(library().store()).resolve("line.model").string());
}

TEST_F(Local, TheRecordsOfTheFirstFormatStillOpen) {
  copy(source_path("tests/jobs/store-v1"), library().store(),
       std::filesystem::copy_options::recursive);
  const auto status = library().find("first").value();
  EXPECT_EQ(status.state, State::succeeded);
  EXPECT_EQ(as_json(library().collect(status.id))["outputs"]["y"], std::sin(1.5));
  EXPECT_THAT(jobs::Schedules(library()).waiting_for("storm"), testing::SizeIs(1));

  const auto record = "store/jobs/" + status.id + "/job.json";
  scratch.write(record,
                replaced(text_of(record), "\"format_version\": 1", "\"format_version\": 2"));
  EXPECT_THAT(fieldcast("status " + status.id).errors, HasSubstr("newer release"));
  EXPECT_THAT(fieldcast("jobs").errors, HasSubstr("newer release"));
}

TEST_F(Local, AScheduleRunsOnceForTheTimesMissedAndOutlivesAFailedRunAndALostTimer) {
  scratch.write("driver.sh", "exit 1");
  const jobs::Schedules schedules(library());
  const auto added = schedules.add({.name = odd_name,
                                    .work = {.study = scratch.path() / "s.toml", .workers = 1},
                                    .calendar = "quarterly",
                                    .created = std::time(nullptr) - 400 * 86400});
  EXPECT_EQ(ending_of(added.last_job).state, State::failed);
  EXPECT_EQ(library().status(added.timer).state, State::queued);
  EXPECT_EQ(library().status(added.timer).not_before, added.next);

  library().cancel(added.timer);
  const auto listed = json_of("schedule")["schedules"].at(0);
  EXPECT_EQ(listed["last_job"], added.last_job);
  EXPECT_EQ(library().status(listed["timer"]).state, State::queued);
  EXPECT_EQ(library().list().size(), 3);

  EXPECT_TRUE(json_of("schedule --remove " + in_quotes(odd_name))["schedules"].empty());
  EXPECT_EQ(library().status(listed["timer"]).state, State::cancelled);
}

TEST_F(Local, AnEventSubmitsTheStudyAsItThenStandsOnceForEachOccurrence) {
  json_of("schedule s.toml --on storm --on inspection --ranks 1");
  EXPECT_TRUE(library().list().empty());
  scratch.write("s.toml", replaced(text_of("s.toml"), "12", "9"));
  const auto fire = [&] {
    return json_of("schedule --fire storm --key january")["jobs"].at(0)["job"];
  };
  const std::string id = fire();
  EXPECT_EQ(fire(), id);
  expect_exact_results(id);
  EXPECT_EQ(lines_in("calls"), 9);
  EXPECT_EQ(fieldcast("schedule --fire flood").status, 2);
}

TEST_F(Local, PruneKeepsWhatIsYoungCurrentOrStillNeeded) {
  scratch.write("p.toml", "scratch = '.'");
  const auto ended = ending_of(submit("s.toml --ranks 1 --profile p.toml"));  // Publishes cheap@1.
  const auto waiting =
      library().submit({.study = scratch.path() / "s.toml", .not_before = 1L << 40});
  const Store store(library().store());
  auto artifact = load_artifact(store.resolve("cheap"));
  for (int version = 2; version <= 5; ++version)
    store.publish("cheap", std::to_string(version), artifact, version == 3);
  artifact.manifest.provenance.field_model = {"cheap", 2};
  store.publish("derived", "key", artifact);

  EXPECT_EQ(json_of("prune --keep 1")["bytes"], 0);
  json_of("pin cheap@2");
  EXPECT_TRUE(json_of("prune --keep 1 --older-than 0 --dry-run")["versions"].empty());
  release_pin(store, "cheap");
  const auto planned = json_of("prune --keep 1 --older-than 0 --dry-run");
  EXPECT_EQ(store.versions("cheap").size(), 5);
  ASSERT_TRUE(eventually([&] { return runner_of(ended.id) == 0; }));
  const auto pruned = json_of("prune --keep 1 --older-than 0");
  EXPECT_EQ(pruned["jobs"], Json::array({ended.id}));
  EXPECT_EQ(pruned["versions"], planned["versions"]);
  EXPECT_THAT(store.versions("cheap"), testing::ElementsAre(2, 3, 5));
  EXPECT_FALSE(exists(ended.folder));
  EXPECT_EQ(library().list().at(0).id, waiting.id);
}

TEST_F(Local, AGroupsStoreStaysOpenToTheGroupWhateverTheUmask) {
  shell("mkdir -m 2770 store");
  const auto before = umask(077);
  const auto id = submit("s.toml --ranks 1");
  umask(before);
  EXPECT_EQ(ending_of(id).state, State::succeeded);
  EXPECT_EQ(shell("cd store; find artifacts ! -perm -g=r; find artifacts jobs -maxdepth 0 ! -perm "
                  "-g=w; find artifacts -type d ! -perm 2770"),
            "");
}

}  // namespace
}  // namespace fieldcast::test
