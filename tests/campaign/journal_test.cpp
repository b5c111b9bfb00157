#include "campaign/journal.hpp"

#include <cmath>

#include "campaign/dataset.hpp"
#include "campaign/designs/record.hpp"

#include "core/digest.hpp"
#include "core/files.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;
namespace fs = std::filesystem;

class JournalTest : public testing::Test {
 protected:
  Journal open() {
    return {scratch.path(), [this](const std::string& text) { warnings += text; }};
  }
  std::string three_results() {
    auto journal = open();
    for (const auto* key : {"a", "b", "c"}) journal.append(key, {}, {.outputs = {1234.5}});
    return read_file(scratch.path() / "journal");
  }

  Scratch scratch;
  std::string warnings;
};

TEST_F(JournalTest, GivesBackResultsExactly) {
  const Result result{.failure = "line one\n\"two\"",
                      .outputs = {0.1 + 0.2, 5e-324},
                      .unknowns = 7,
                      .lists = {{"frequencies", {1.0 / 3}}},
                      .figures = {{"imbalance", NAN}},
                      .notes = {"remeshed"}};
  open().append("key", {}, result);
  const auto journal = open();
  const auto& found = *journal.find("key");
  EXPECT_EQ(found.failure, result.failure);
  EXPECT_EQ(found.outputs, result.outputs);
  EXPECT_EQ(found.lists, result.lists);
  EXPECT_EQ(found.notes, result.notes);
  EXPECT_TRUE(std::isnan(found.figures.at("imbalance")));
}

TEST_F(JournalTest, LosesOnlyATornLastLineWhereverItIsCut) {
  const auto whole = three_results();
  for (auto size = whole.rfind('\n', whole.size() - 2) + 1; size < whole.size(); size += 23) {
    scratch.write("journal", whole.substr(0, size));
    open().append("d", {}, {});
    const auto journal = open();
    EXPECT_EQ(journal.size(), 3);
    EXPECT_EQ(journal.find("c"), nullptr);
  }
  EXPECT_EQ(warnings, "");
}

TEST_F(JournalTest, ReportsAChangedDigitAndForgetsThatResult) {
  auto bytes = three_results();
  bytes[bytes.find("1234.5")] = '9';
  scratch.write("journal", bytes);
  const auto journal = open();
  EXPECT_EQ(journal.find("a"), nullptr);
  EXPECT_EQ(journal.size(), 2);
  EXPECT_THAT(warnings, HasSubstr("journal:2: damaged"));
}

TEST_F(JournalTest, LeavesAloneAFileThatItCannotRead) {
  const std::string header = R"({"format":"fieldcast journal","version":2})";
  scratch.write("journal", digest(header).substr(0, 16) + " " + header + "\n");
  EXPECT_THAT(error_of([&] { open(); }), HasSubstr("later fieldcast"));
  scratch.write("journal", "Dear diary");
  EXPECT_THAT(error_of([&] { open(); }), HasSubstr("not a fieldcast journal"));
  EXPECT_EQ(read_file(scratch.path() / "journal"), "Dear diary");
}

TEST_F(JournalTest, ReadsVersionOne) {
  fs::copy_file(source_path("tests/campaign/journal-v1"), scratch.path() / "journal");
  const auto results = read_journal(scratch.path(), {}).results;
  ASSERT_EQ(results.size(), 3);
  std::vector<std::string> failures;
  for (const auto& entry : results) failures.push_back(entry.second.failure);
  EXPECT_THAT(failures, testing::UnorderedElementsAre("", "", HasSubstr("status 1")));
}

TEST_F(JournalTest, HasOneWriterAtATime) {
  const auto first = open();
  EXPECT_THAT(error_of([&] { open(); }), HasSubstr("in use by another run"));
}

TEST_F(JournalTest, RespectsAWriterOnAnotherMachineUntilItsLeaseLapses) {
  const auto claim = scratch.write("lease-0123456789abcdef", "4242 1 another-boot node17\n");
  EXPECT_THAT(error_of([&] { open(); }), HasSubstr("node17"));
  last_write_time(claim, last_write_time(claim) - std::chrono::seconds(Lease::term_seconds + 1));
  EXPECT_EQ(error_of([&] { open(); }), "no error");
}

TEST_F(JournalTest, WritesNothingOnceItsLeaseIsLost) {
  auto journal = open();
  for (const auto& entry : fs::directory_iterator(scratch.path()))
    if (entry.path().filename() != "journal") remove(entry);
  EXPECT_THAT(error_of([&] { journal.append("a", {}, {}); }), HasSubstr("taken it over"));
}

// A bar of unit length under a whole-numbered tension, with the constraint load < E / 150.
TEST(RunFolder, OfVersion1StillGivesItsDesignFieldsAndDomain) {
  const auto folder = source_path("tests/campaign/folder-v1");
  const Study study(Section::parse(R"(inputs.load = { range = [1, 9], integer = true }
inputs.E.range = [1e3, 2e3]
design.constraints = ["load < E / 150"]
design.points = 9)",
                                   "s.toml"));
  const Dataset data(folder, {});
  const auto design = read_design(study).value();
  const DesignRecord record{folder / "design", Json::parse(data.provenance)["model_digest"], design,
                            study.inputs};
  const auto points = record.points([](const std::string&) {});
  ASSERT_EQ(points.size(), 9);
  ASSERT_EQ(data.rows.size(), 6);
  for (const auto& row : data.rows) {
    const auto& point = points[row.point - 1];
    EXPECT_EQ(row.request.inputs, point);
    const auto fields = data.fields(row);
    for (std::size_t i = 0; i < fields.at(0).values.size(); i += 3)
      EXPECT_NEAR(fields.at(1).values[i], fields[0].values[i] * point[0] / point[1], 1e-9);
  }

  Predictor predictor(load_artifact(folder / "slab.fcast"));
  EXPECT_EQ(predictor.check(Point{6, 1000}).status, Status::ok);
  EXPECT_EQ(predictor.check(Point{7, 1000}).status, Status::refused);
  EXPECT_EQ(predictor.check(Point{5.5, 1000}).status, Status::refused);
}

}  // namespace
}  // namespace fieldcast::campaign
