// What is read before a job starts: its files, its profile and its calendar.

#include "jobs/snapshot.hpp"

#include "core/files.hpp"
#include "core/section.hpp"
#include "jobs/calendar.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

namespace fs = std::filesystem;

class SnapshotTest : public testing::Test {
 protected:
  fs::path put(const std::string& name, const std::string& text = "") const {
    create_directories((source.path() / name).parent_path());
    return source.write(name, text);
  }

  fs::path copy_of(const fs::path& study, const jobs::Overrides& overrides = {}) const {
    jobs::Snapshot snapshot;
    const auto handle = snapshot.add(study, overrides);
    snapshot.write(target.path());
    return target.path() / snapshot.place_of(handle);
  }

  [[nodiscard]] std::vector<std::string> copies() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(target.path()))
      if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(target.path()));
    return names;
  }

  Scratch source;
  Scratch target;
};

TEST_F(SnapshotTest, HoldsWhatTheStudyNamesAndWhatThoseFilesName) {
  put("meshes/body.geo", "// The 12\" one.\nInclude \"parts/lid.geo\";\n");
  put("meshes/parts/lid.geo", "a() = ShapeFromFile(\"../lid.step\"); Include \"../body.geo\";\n");
  put("meshes/lid.step");
  put("study/line.toml", "plant = 'plant.json'");
  put("study/plant.json", R"({"arrivals": "data/day.csv"})");
  put("study/includes/more/steel.inc");
  put("study/results/old.csv");
  put("study/data/day.csv");
  permissions(put("study/drive", "#!/usr/bin/python3\nimport mesher\nopen(here + '/deck.inp')"),
              fs::perms::owner_all);
  put("study/mesher.py");
  put("study/deck.inp");
  put("study/unrelated.csv");
  const auto copy = copy_of(put("study/s.toml", R"(geometry = "../meshes/body.geo"
command = ["./drive", "no such file"]
files = ["includes/", "."]
name = "results"
[[any.table]]
twin = { file = "line.toml" })"));

  EXPECT_THAT(copies(),
              testing::UnorderedElementsAre(
                  "study/s.toml", "meshes/body.geo", "meshes/parts/lid.geo", "meshes/lid.step",
                  "study/line.toml", "study/plant.json", "study/includes/more/steel.inc",
                  "study/data/day.csv", "study/drive", "study/mesher.py", "study/deck.inp"));
  EXPECT_EQ(read_file(copy), read_file(source.path() / "study/s.toml"));
  EXPECT_EQ(status(copy.parent_path() / "drive").permissions(), fs::perms::owner_all);
}

TEST_F(SnapshotTest, FullPathsLeadToTheCopiesButForInstalledProgramsAndFilesToWrite) {
  const auto step = put("cad/é \"1\".step", "solid");
  const auto script =
      put("cad/body.geo", fmt::format("Merge \"{}\";\n", put("cad/lid.step").string()));
  const auto driver = put("study/driver.sh");
  const auto log = put("study/calls.log");
  const auto copy = copy_of(put(
      "study/s.toml", fmt::format("files = ['{}', '''{}''']\ncommand = ['/bin/sh', '{}', '{}']",
                                  step.string(), script.string(), driver.string(), log.string())));
  remove_all(source.path() / "cad");

  const auto study = Section::read(copy);
  const auto files = study.at("files").list();
  EXPECT_EQ(read_file(files[0].file()), "solid");
  EXPECT_EQ(read_file(files[1].file()), "Merge \"./lid.step\";\n");
  const auto words = study.at("command").list();
  EXPECT_EQ(words[0].text(), "/bin/sh");
  EXPECT_EQ(words[1].text(), "./driver.sh");
  EXPECT_EQ(words[2].text(), log);
}

TEST_F(SnapshotTest, HoldsADriversToolsAndPackagesButNotItsVirtualEnvironment) {
  put("drive.sh", "dprepro $1 deck\n$here/bin/solver\npython3 $here/post.py");
  put("post.py", "from lib import mesher\nimport loose.reader");
  for (const auto* name : {"dprepro", "bin/solver", "bin/other", "lib/__init__.py", "lib/mesher.py",
                           "loose/reader.py", "venv/pyvenv.cfg"})
    put(name);
  const auto python = put("venv/bin/python");
  const auto copy = copy_of(put("s.toml", "command = ['venv/bin/python', 'drive.sh']"));

  EXPECT_THAT(copies(), testing::UnorderedElementsAre("s.toml", "drive.sh", "post.py", "dprepro",
                                                      "bin/solver", "lib/__init__.py",
                                                      "lib/mesher.py", "loose/reader.py"));
  const auto study = Section::read(copy);
  EXPECT_EQ(study.at("command").list()[0].text(), python);
}

TEST_F(SnapshotTest, FollowsLinksAsTheStudyItselfWould) {
  put("elsewhere/body.geo", "real");
  put("elsewhere/studies/s.toml", "geometry = '../body.geo'");
  put("body.geo", "decoy");
  create_directory_symlink(source.path() / "elsewhere/studies", source.path() / "link");
  EXPECT_EQ(read_file(Section::read(copy_of(source.path() / "link/s.toml")).at("geometry").file()),
            "real");
}

TEST_F(SnapshotTest, AnOverrideChangesItsNumberAndNoOtherByte) {
  const auto study = put(
      "s.toml",
      "\xEF\xBB\xBFz = { u = \"°C\", range = [1_000, 2e3] } # é\r\n[[m]]\r\nn = 0x10\r\nk=-1.5");
  EXPECT_EQ(read_file(copy_of(
                study, {{"z.range[1]", 0.5}, {"z.range[2]", 7}, {"m[1].n", 40}, {"m[1].k", 1e20}})),
            "\xEF\xBB\xBFz = { u = \"°C\", range = [0.5, 7.0] } # é\r\n[[m]]\r\nn = 40\r\nk=1e+20");
  EXPECT_THAT(error_of([&] {
                copy_of(study, {{"z.rang[1]", 1}});
              }),
              HasSubstr("Did you mean 'z.range[1]'"));
  EXPECT_THAT(error_of([&] { copy_of(study, {{"z.u", 1}}); }), HasSubstr("is not a number"));
  EXPECT_THAT(error_of([&] { copy_of(study, {{"m[1].k", NAN}}); }), HasSubstr("finite"));
}

TEST(Profile, TheShippedOneReadsAsItsCommentsSay) {
  const auto profile = jobs::read_profile(source_path("slurm/profile.toml"), {});
  EXPECT_TRUE(profile.on_slurm());
  EXPECT_EQ(profile.ranks(), 64);
  EXPECT_EQ(profile.minutes, 240);
  EXPECT_EQ(profile.megabytes, 120 * 1024);
}

TEST(Profile, AnAmbiguousOrImpossibleSettingIsRefusedByLine) {
  const Scratch scratch;
  const auto read = [&](const std::string& line) {
    return jobs::read_profile(scratch.write("p.toml", "\n" + line), {});
  };
  EXPECT_EQ(read("time = '2-01:30:01'").minutes, 49 * 60 + 31);
  for (const auto* line : {"time = '4:00'", "time = 240", "memory = 64", "memory = '64'",
                           "partiton = 'a'", "account = \"a\\n#SBATCH\"", "sbatch = ['-p a']",
                           "scratch = '$SCRATCH'", "ranks_per_point = 3\nranks_per_node = 4"})
    EXPECT_THAT(error_of([&] { read(line); }), HasSubstr("p.toml:2:")) << line;
}

class CalendarTest : public testing::Test {
 protected:
  void SetUp() override { setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1); }
  void TearDown() override { unsetenv("TZ"); }

  static std::vector<std::string> times(const std::string& text, int count) {
    jobs::Time time = 1'798'761'600;  // 2027-01-01T00:00Z, a Friday.
    std::vector<std::string> all(count);
    for (auto& each : all) each = jobs::time_text(time = jobs::Calendar(text).next_after(time));
    return all;
  }
};

TEST_F(CalendarTest, KeepsToTheLocalClockAndToCronsRules) {
  using testing::ElementsAre;
  EXPECT_THAT(times("quarterly", 5),
              ElementsAre("2027-01-01T03:00:00Z", "2027-04-01T02:00:00Z", "2027-07-01T02:00:00Z",
                          "2027-10-01T02:00:00Z", "2028-01-01T03:00:00Z"));
  EXPECT_THAT(times("30 12 29 2 *", 2),
              ElementsAre("2028-02-29T11:30:00Z", "2032-02-29T11:30:00Z"));
  EXPECT_THAT(times("0 12 5 * 7", 3),
              ElementsAre("2027-01-03T11:00:00Z", "2027-01-05T11:00:00Z", "2027-01-10T11:00:00Z"));
  EXPECT_THAT(times("10-50/25 */12 * * *", 3),
              ElementsAre("2027-01-01T11:10:00Z", "2027-01-01T11:35:00Z", "2027-01-01T23:10:00Z"));
}

TEST_F(CalendarTest, KeepsToTheZoneThatItWasSetInOnAnyMachine) {
  constexpr jobs::Time start = 1'798'761'600;
  const auto expected = times("quarterly", 40);
  const auto zone = jobs::TimeZone::local_from(start).text();
  setenv("TZ", "PST8PDT,M3.2.0,M11.1.0", 1);
  const jobs::Calendar calendar("quarterly", jobs::TimeZone(zone));
  auto time = start;
  for (const auto& each : expected)
    EXPECT_EQ(jobs::time_text(time = calendar.next_after(time)), each);
}

TEST_F(CalendarTest, RefusesWhatIsNoCalendar) {
  for (const auto* text : {"", "quartely", "* * * *", "60 * * * *", "* * 0 * *", "5-1 * * * *",
                           "*/0 * * * *", "1, ,2 * *", "* * * jan *", "0 0 30 2 *"})
    EXPECT_THAT(error_of([&] { static_cast<void>(jobs::Calendar(text)); }), HasSubstr("--every"))
        << text;
}

}  // namespace
}  // namespace fieldcast::test
