#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/lease.hpp"
#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

TEST(Digest, MatchesTheFips180Example) {
  EXPECT_EQ(digest("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Files, ANewFileNeverReplacesAnOldOneAndLeavesNoDraft) {
  const Scratch scratch;
  const auto path = scratch.path() / "a";
  EXPECT_TRUE(write_new_file(path, "first"));
  EXPECT_FALSE(write_new_file(path, "second"));
  EXPECT_EQ(read_file(path), "first");
  write_file(path, "third");
  EXPECT_EQ(read_file(path), "third");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  EXPECT_THAT(error_of([&] { write_file(path / "b", ""); }), HasSubstr("cannot be written"));
}

TEST(Lease, LeavesAloneAFileThatIsOnlyNamedLikeAClaim) {
  const Scratch scratch;
  const auto file = scratch.write("lease-terms.txt", "The site is let for 25 years.");
  last_write_time(file, last_write_time(file) - std::chrono::hours(1));
  const Lease lease(scratch.path());
  EXPECT_TRUE(exists(file));
}

TEST(RandomStream, RepeatsForOneSeedAndPurposeOnly) {
  EXPECT_EQ(RandomStream(1, "a").bits(), RandomStream(1, "a").bits());
  EXPECT_NE(RandomStream(1, "a").bits(), RandomStream(2, "a").bits());
  EXPECT_NE(RandomStream(1, "a").bits(), RandomStream(1, "b").bits());
  EXPECT_NE(RandomStream(1, "a").bits(), RandomStream(1, "a", 1).bits());
}

TEST(RandomStream, NormalDrawsHaveUnitVariance) {
  RandomStream stream(1, "test");
  double sum = 0;
  double squares = 0;
  const int count = 100'000;
  for (int i = 0; i < count; ++i) {
    const double draw = stream.normal();
    sum += draw;
    squares += draw * draw;
  }
  EXPECT_NEAR(sum / count, 0, 0.01);
  EXPECT_NEAR(squares / count, 1, 0.015);
}

}  // namespace
}  // namespace fieldcast::test
