// Jobs on real SLURM daemons. CTest runs each suite under slurm/test-cluster.

#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "core/stopwatch.hpp"
#include "jobs/schedules.hpp"
#include "jobs/slurm/client.hpp"
#include "tests/jobs/fixture.hpp"

namespace fieldcast::test {
namespace {

using jobs::State;
using testing::Not;

class Slurm : public JobTest {
 protected:
  void SetUp() override {
    if (std::getenv("FIELDCAST_TEST_CLUSTER") == nullptr)
      GTEST_SKIP() << "It needs slurm/test-cluster.";
    JobTest::SetUp();
  }

  std::string profile(const std::string& lines) {
    const auto name = fmt::format("profile-{}.toml", ++profiles_);
    scratch.write(name, "backend = 'slurm'\npoll = 0.5\n" + lines);
    return " --profile " + name;
  }

  /// Like eventually(), at the pace of a scheduler.
  static bool in_time(const std::function<bool()>& condition) {
    for (const Stopwatch clock; clock.seconds() < 120;
         std::this_thread::sleep_for(std::chrono::milliseconds(250)))
      if (condition()) return true;
    return false;
  }

  [[nodiscard]] std::string slurm_id(const std::string& id) const {
    return library().status(id).slurm_id;
  }
  [[nodiscard]] bool is_forgotten(const std::string& number) const {
    return shell("squeue -h -t all -j " + number).find("Invalid job id") != std::string::npos;
  }
  [[nodiscard]] int pid_of(const std::string& daemon) const {
    return std::stoi(shell("cat $FIELDCAST_TEST_CLUSTER/" + daemon + ".pid"));
  }

  /// What this test's jobs run, and the daemons of their steps.
  [[nodiscard]] std::set<int> processes_of_jobs() const {
    std::set<int> found;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      std::ifstream variables(process.path() / "environ");
      for (std::string variable; std::getline(variables, variable, '\0');) {
        if (variable != "SCRATCH=" + scratch.path().string()) continue;
        int id = 0, parent = 0;
        std::string name, state;
        if (std::ifstream(process.path() / "stat") >> id >> name >> state >> parent)
          found.insert(id);
        if (jobs::first_line_of(fmt::format("/proc/{}/comm", parent)) == "slurmstepd")
          found.insert(parent);
      }
    }
    return found;
  }

  /// Whether the job's model has started for the given time.
  [[nodiscard]] bool reaches_start(const std::string& id, int start) const {
    return in_time(
        [&] { return library().status(id).starts == start && library().status(id).progress; });
  }

 private:
  int profiles_ = 0;
};
using SlurmFaults = Slurm;
using SlurmClock = Slurm;
using SlurmCron = Slurm;
using SlurmSite = Slurm;

TEST_F(Slurm, ACampaignSpansBothNodesAndOddNamesStayText) {
  const auto folder = scratch.path() / odd_name;
  create_directory(folder);
  copy(scratch.path() / "driver.sh", folder);
  write_file(folder / (odd_name + ".toml"), replaced(text_of("s.toml"), "name = \"cheap\"", ""));
  const auto store = " --store " + in_quotes(folder / "store");
  const auto id = submit(
      in_quotes(folder / (odd_name + ".toml")) + store + " --dir " + in_quotes(folder / odd_name) +
      " --key " + in_quotes(odd_name) +
      profile(
          "nodes = 2\nranks_per_node = 2\nmemory = '1G'\nsbatch = [\"--comment=it's #1 $a %j\"]"));

  const auto status = json_of("status " + id + store);
  EXPECT_EQ(shell("squeue -h -o %k -j " + status["slurm_id"].get<std::string>()),
            "it's #1 $a %j\n");
  const auto collected = json_of("collect --timeout 120 " + id + store);
  EXPECT_EQ(collected["artifact"], (folder / "store/artifacts" / odd_name / "1.fcast").string());
  EXPECT_EQ(collected["points"]["ok"], 12);
  EXPECT_THAT(text_of("calls"), AllOf(HasSubstr("n1"), HasSubstr("n2")));
  EXPECT_THAT(fieldcast("logs " + id + store).output, HasSubstr("Fitting"));
}

TEST_F(Slurm, TheDoctorTriesThePartitionTheLauncherAndTwoNodes) {
  const auto sound = fieldcast("doctor" + profile("nodes = 2\nranks_per_node = 8"));
  EXPECT_EQ(sound.status, 0) << sound.output;
  EXPECT_THAT(sound.output, HasSubstr("2 ranks on 2 node(s) gave the exact answer"));

  for (const auto& [setting, complaint] :
       {std::pair{"partition = 'nope'", "invalid partition"},
        std::pair{"launcher = ['srun', '--mpi=nope']", "mpi/nope"}}) {
    const auto outcome = fieldcast("doctor" + profile(setting));
    EXPECT_EQ(outcome.status, 1) << setting;
    EXPECT_THAT(outcome.output, HasSubstr(complaint));
  }
}

TEST_F(Slurm, ARefusalIsBadInputAndFreesTheKeyAndADryRunSubmitsNothing) {
  const auto wrong = profile("partition = 'nope'");
  for (const auto* command :
       {"submit s.toml --key k", "submit s.toml --dry-run", "schedule s.toml --every daily"}) {
    const auto outcome = fieldcast(command + wrong);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.errors, HasSubstr("invalid partition"));
  }
  const auto rehearsal = json_of("submit s.toml --dry-run" + profile("nodes = 2\nmemory = '1M'"));
  EXPECT_THAT(rehearsal["script"].get<std::string>(), HasSubstr("#SBATCH --nodes=2\n"));
  EXPECT_GT(rehearsal["disk_bytes"], 0);
  EXPECT_GT(rehearsal["bytes_per_node"], 1e6);
  EXPECT_THAT(rehearsal["warnings"].dump(), HasSubstr("more memory"));
  EXPECT_TRUE(library().list().empty());

  const auto status = ending_of(submit("s.toml --key k" + profile("modules = ['no such module']")));
  EXPECT_EQ(status.state, State::failed);
  EXPECT_THAT(status.reason, HasSubstr("before fieldcast started"));
}

TEST_F(Slurm, PendingShowsItsReasonWithOneQuestionForManyCallsAndCanBeCancelled) {
  scratch.write("long.toml", "backend = 'slurm'\npoll = 600\ntime = '9-00:00:00'");
  const auto id = submit("s.toml --profile long.toml");
  const auto state =
      "squeue -h -t all -o %T/%r -j " + shell("cut -d' ' -f2 store/jobs/*/handover-1");
  ASSERT_TRUE(in_time([&] { return shell(state) == "PENDING/PartitionTimeLimit\n"; }));

  shell("sdiag --reset");
  for (int call = 0; call < 10; ++call)
    EXPECT_THAT(json_of("status " + id)["reason"].get<std::string>(),
                HasSubstr("PartitionTimeLimit"));
  EXPECT_THAT(shell("sdiag | grep REQUEST_JOB"), testing::MatchesRegex("[^\n]*count:1 [^\n]*\n"));
  EXPECT_EQ(json_of("cancel " + id)["state"], "cancelled");
  EXPECT_THAT(shell(state), Not(HasSubstr("PENDING")));
}

TEST_F(Slurm, ARunningJobIsCancelledByEitherCommandAndIsNotRequeued) {
  hold();
  const auto ours = submit("s.toml" + profile(""));
  const auto theirs = submit("s.toml" + profile(""));
  ASSERT_TRUE(reaches_start(ours, 1) && reaches_start(theirs, 1));
  EXPECT_EQ(json_of("cancel " + ours)["state"], "cancelled");
  shell("scancel " + slurm_id(theirs));
  EXPECT_EQ(ending_of(theirs).state, State::cancelled);
  EXPECT_TRUE(in_time([&] { return shell("squeue -h").empty() && processes_left() == 0; }));
}

TEST_F(Slurm, TheTemplateSubmittedByHandRequeuesItselfAndFinishes) {
  hold();
  const auto number = std::to_string(std::stoi(shell(
      fmt::format("FIELDCAST={} sbatch --parsable --ntasks-per-node=1 {} s.toml --store store",
                  in_quotes(FIELDCAST_PROGRAM), in_quotes(source_path("slurm/run.sbatch"))))));
  ASSERT_TRUE(gets_stuck());
  shell("scancel --batch --signal=USR1 " + number);
  ASSERT_TRUE(in_time([&] { return shell("squeue -h -o %T -j " + number) == "PENDING\n"; }))
      << shell("cat slurm-*");
  release();
  EXPECT_TRUE(in_time([&] { return exists(scratch.path() / "cheap.run/report.html"); }))
      << shell("cat slurm-*");
}

TEST_F(SlurmFaults, AStoppedControllerNeitherDoublesNorKillsAJob) {
  const auto command = "s.toml --key k" + profile("");
  kill(pid_of("slurmctld"), SIGSTOP);
  const auto submitted = json_of("submit " + command);
  const auto again = json_of("submit " + command);
  kill(pid_of("slurmctld"), SIGCONT);

  EXPECT_THAT(submitted["reason"].get<std::string>(), HasSubstr("timed out"));
  EXPECT_EQ(again["job"], submitted["job"]);
  EXPECT_EQ(again["state"], "queued");
  EXPECT_THAT(again["reason"].get<std::string>(), HasSubstr("not answering"));
  expect_exact_results(submitted["job"]);
  EXPECT_EQ(lines_in("calls"), 12);
  EXPECT_EQ(shell("ls store/jobs/* | grep handover"), "handover-1\n");
}

TEST_F(SlurmFaults, AJobThatNeverReachedTheControllerIsHandedOverLater) {
  // As if the submitter was killed just before sbatch.
  const auto submitted = json_of("submit s.toml" + profile("sbatch = ['--hold']"));
  const std::string id = submitted["job"], number = submitted["slurm_id"];
  const auto record = "store/jobs/" + id + "/job.json";
  shell(fmt::format(
      "scontrol update job={0} name=other; scancel {0}; echo 1 > store/jobs/{1}/handover-1", number,
      id));
  scratch.write(record, replaced(text_of(record), "--hold", "--nice"));
  expect_exact_results(id);
  EXPECT_NE(slurm_id(id), number);
}

TEST_F(SlurmFaults, RecordsOutliveSlurmsMemoryWithOrWithoutItsLog) {
  const auto held = profile("sbatch = ['--hold']");
  std::vector<std::string> ids, numbers;
  for (const auto& options : {profile(""), held, held}) {
    const auto status = json_of("submit s.toml" + options);
    ids.push_back(status["job"]);
    numbers.push_back(status["slurm_id"]);
  }
  shell(fmt::format("scancel {} {}", numbers[1], numbers[2]));
  for (const auto& number : numbers) ASSERT_TRUE(in_time([&] { return is_forgotten(number); }));

  expect_exact_results(ids[0]);
  EXPECT_EQ(ending_of(ids[1]).state, State::cancelled);
  shell(": > $FIELDCAST_TEST_CLUSTER/completions");
  EXPECT_EQ(ending_of(ids[2]).state, State::failed);
  EXPECT_THAT(ending_of(ids[2]).reason, HasSubstr("forgotten"));
}

TEST_F(SlurmFaults, APreemptedJobFinishesUnwatchedWhetherSlurmRequeuesOrCancelsIt) {
  hold();
  const auto requeued = submit("s.toml" + profile(""));
  const auto cancelled = submit("s.toml" + profile("partition = 'spare'"));
  ASSERT_TRUE(reaches_start(requeued, 1) && reaches_start(cancelled, 1));
  shell("srun --partition=urgent --nodes=2 --cpus-per-task=32 true");
  release();
  for (const auto& id : {requeued, cancelled}) {
    ASSERT_TRUE(in_time([&] { return exists(library().store() / "jobs" / id / "outcome.json"); }));
    expect_exact_results(id);
    EXPECT_EQ(library().status(id).starts, 2);
  }
}

// The node stays down, so this comes last.
TEST_F(SlurmFaults, AJobGoesOnElsewhereWhenItsNodeIsKilled) {
  hold();
  const auto id = submit("s.toml" + profile(""));
  ASSERT_TRUE(gets_stuck());
  const auto node = text_of("calls").substr(0, 2);
  const auto processes = processes_of_jobs();
  ASSERT_THAT(processes, testing::Contains(runner_of(id)));
  kill(pid_of(node), SIGKILL);
  for (const int signal : {SIGSTOP, SIGKILL})  // So that none sees another die.
    for (const int process : processes) kill(process, signal);
  release();

  expect_exact_results(id);
  EXPECT_THAT(text_of("calls"), testing::EndsWith(node == "n1" ? "n2\n" : "n1\n"));
  EXPECT_EQ(lines_in("calls"), 12 + 1);
}

// SLURM acts on limits every 30 s and a calendar ticks each minute, so these share their wait.
TEST_F(SlurmClock, JobsOutlastTheWallLimitAndAScheduledRunQueuesItsSuccessor) {
  const auto unbroken = ending_of(submit("s.toml --ranks 1"));
  scratch.write("fails.toml",
                replaced(text_of("s.toml"), R"(["sh", "driver.sh"])", R"(["false"])"));
  const auto on_slurm = json_of("schedule fails.toml --every '* * * * *' --name " +
                                in_quotes(odd_name) + profile("scrontab = false"));
  const auto local = json_of("schedule fails.toml --every '* * * * *' --ranks 1 --name local");

  remove(scratch.path() / "calls");
  hold();
  const auto warned = submit("s.toml" + profile("nodes = 2\ntime = '00:20:00'\nwarning = 600"));
  ASSERT_TRUE(gets_stuck());
  const auto unwarned = submit("s.toml" + profile("sbatch = ['--signal=B:CONT@1']"));
  const auto unqueueable = submit("s.toml" + profile("sbatch = ['--no-requeue']"));
  ASSERT_TRUE(reaches_start(unwarned, 1) && reaches_start(unqueueable, 1));
  const auto number = slurm_id(warned);
  shell(
      fmt::format("scontrol update job={} TimeLimit=9; scontrol update job={} EndTime=now; "
                  "scontrol update job={} TimeLimit=4",
                  number, slurm_id(unwarned), slurm_id(unqueueable)));

  // Nobody asks after the jobs, so they must come back by themselves.
  const auto folder = [&](const std::string& id) { return "store/jobs/" + id; };
  ASSERT_TRUE(
      in_time([&] { return text_of(folder(warned) + "/phase").starts_with("interrupted"); }));
  shell(fmt::format("scontrol update job={} TimeLimit=20", number));
  for (const auto& id : {warned, unwarned, unqueueable})
    ASSERT_TRUE(in_time([&] { return text_of(folder(id) + "/starts") == "2\n"; })) << id;
  release();
  for (const auto& id : {warned, unwarned, unqueueable})
    EXPECT_EQ(read_file(ending_of(id).folder / "results.csv"),
              read_file(unbroken.folder / "results.csv"));
  EXPECT_EQ(slurm_id(warned), number);

  for (const auto& schedule : {on_slurm, local}) {
    const auto timer = ending_of(schedule["timer"]);
    ASSERT_EQ(timer.state, State::succeeded) << timer.reason;
    const auto tick = as_json(library().collect(timer.id));
    EXPECT_EQ(ending_of(tick["last_job"]).state, State::failed);
    const auto successor = library().status(tick["timer"]);
    EXPECT_GT(successor.not_before, timer.not_before);
    EXPECT_NE(successor.state, State::failed);
    EXPECT_EQ(successor.slurm_id.empty(), schedule == local);
    json_of("schedule --remove " + in_quotes(schedule["name"]));
  }
}

// Debian 12 has no scrontab, so CTest has this suite only where one is found.
TEST_F(SlurmCron, AScheduleLivesInTheScrontabBesideTheUsersOwnEntries) {
  const std::string own = "0 0 1 1 * true\n";
  scratch.write("own", own);
  ASSERT_EQ(shell("scrontab own; scrontab -l"), own);
  scratch.write("driver.sh", replaced(text_of("driver.sh"), "echo",
                                      "SCRATCH=" + scratch.path().string() + "; echo"));
  const auto name = in_quotes(replaced(odd_name, "$", ""));
  const auto options = " --name " + name + profile("partition = 'test'");
  json_of("schedule s.toml --every yearly" + options);
  EXPECT_EQ(json_of("schedule s.toml --every '* * * * *'" + options)["timer"], "scrontab");
  EXPECT_EQ(shell("squeue -h | wc -l"), "2\n");

  ASSERT_TRUE(in_time([&] { return !library().list().empty(); }))
      << shell("cat store/schedules/*/log");
  expect_exact_results(library().list().at(0).id);
  json_of("schedule --remove " + name);
  EXPECT_EQ(shell("scrontab -l"), own);
}

TEST_F(SlurmCron, ListingRestoresAnEntryThatScancelHasEnded) {
  shell("scrontab -r");
  json_of("schedule s.toml --every yearly" + profile(""));
  const auto table = shell("scrontab -l");
  shell("scancel --cron -u $(id -un) || scancel -u $(id -un)");
  ASSERT_TRUE(in_time([&] { return shell("squeue -h").empty(); }));
  EXPECT_EQ(jobs::Schedules(library()).list().at(0).timer, "scrontab");
  EXPECT_EQ(shell("scrontab -l"), table);
  EXPECT_THAT(shell("squeue -h -o %j"), HasSubstr("fieldcast-schedule"));
  json_of("schedule --remove cheap");
}

TEST_F(SlurmCron, AControllerThatIsAheadStillGetsTheRunDoneOnTime) {
  json_of("schedule s.toml --every quarterly" + profile(""));
  const auto next = jobs::Schedules(library()).list().at(0).next;
  shell("TZ=WEST+8 store/schedules/cheap/tick");
  const auto waiting = library().list();
  ASSERT_EQ(waiting.size(), 1) << text_of("store/schedules/cheap/log");
  EXPECT_EQ(waiting[0].not_before, next);
  json_of("schedule --remove cheap");
  EXPECT_EQ(library().status(waiting[0].id).state, State::cancelled);
}

TEST_F(SlurmCron, ATimerKeepsTheCalendarOfAnotherZoneThanTheControllers) {
  const auto status = Json::parse(
      shell(fmt::format("TZ=EAST-9:20 {} schedule s.toml --store store --every quarterly --json {}",
                        in_quotes(FIELDCAST_PROGRAM), profile(""))));
  ASSERT_NE(status["timer"], "scrontab");
  EXPECT_THAT(shell("scrontab -l"), Not(HasSubstr("fieldcast")));
  EXPECT_THAT(jobs::time_text(library().status(status["timer"]).not_before),
              testing::EndsWith("T18:40:00Z"));
  json_of("schedule --remove cheap");
}

TEST_F(SlurmSite, AJobOnAnotherClusterWaitsRequeuesItselfAndFinishesThere) {
  hold();
  const auto options = profile("sbatch = ['--clusters=other', '--hold']");
  const auto id = submit("s.toml" + options);
  const auto unwanted = submit("s.toml" + options);
  const auto waiting = library().wait(id, 3);  // Twice the patience for a job that is not listed.
  EXPECT_EQ(waiting.state, State::queued);
  EXPECT_THAT(waiting.reason, HasSubstr("JobHeldUser"));
  library().cancel(unwanted);
  EXPECT_EQ(shell("squeue -M other -h -o %i | grep -v CLUSTER"), waiting.slurm_id + "\n");

  shell("scontrol -M other release " + waiting.slurm_id);
  ASSERT_TRUE(gets_stuck());
  shell("scancel -M other --batch --signal=USR1 " + waiting.slurm_id);
  ASSERT_TRUE(in_time([&] { return text_of("store/jobs/" + id + "/starts") == "2\n"; }));
  release();
  expect_exact_results(id);
  EXPECT_EQ(slurm_id(id), waiting.slurm_id);
  EXPECT_THAT(text_of("calls"), testing::MatchesRegex("(o1\n)+"));
}

TEST_F(SlurmSite, TheAccountsTellWhatTheControllerHasForgotten) {
  const auto status = json_of("submit s.toml" + profile("sbatch = ['--hold']"));
  const std::string number = status["slurm_id"];
  shell("scancel " + number);
  ASSERT_TRUE(in_time([&] { return is_forgotten(number); }));
  shell(": > $FIELDCAST_TEST_CLUSTER/completions");
  EXPECT_EQ(ending_of(status["job"]).state, State::cancelled);
}

// The controller is then this test's own, and two hosts stay cut off, so this comes last.
TEST_F(SlurmSite, ACampaignOnThreeHostsOutlivesARestartedControllerAndHostsThatAreCutOff) {
  const auto unbroken = ending_of(submit("s.toml --ranks 1"));
  remove(scratch.path() / "calls");
  hold();
  const auto id = submit("s.toml" + profile("nodes = 3"));
  ASSERT_TRUE(gets_stuck());
  const auto hosts = [&] {
    return jobs::slurm::split(shell("scontrol show hostnames $(squeue -h -t R -o %N)"), '\n');
  };
  ASSERT_EQ(hosts().size(), 3);

  const int first_controller = pid_of("slurmctld");
  kill(first_controller, SIGTERM);
  ASSERT_TRUE(in_time([&] { return kill(first_controller, 0) != 0; }));
  const Child controller({{"/usr/sbin/slurmctld", "-D"}, current_environment()});
  ASSERT_TRUE(in_time([&] { return shell("squeue -h -o %T") == "RUNNING\n"; }));
  EXPECT_EQ(library().status(id).starts, 1);

  // The first host runs the batch script. It goes on seeing the files, and holds the job's lease.
  for (const auto& [host, next_start] : {std::pair{0, 2}, {2, 3}}) {
    remove(scratch.path() / "stuck");
    ASSERT_TRUE(gets_stuck());
    shell("ip link set " + hosts().at(host) + " down");
    ASSERT_TRUE(reaches_start(id, next_start));
  }
  release();
  expect_exact_results(id);
  EXPECT_EQ(read_file(ending_of(id).folder / "results.csv"),
            read_file(unbroken.folder / "results.csv"));
}

}  // namespace
}  // namespace fieldcast::test
