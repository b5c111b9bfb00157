#include "runtime/store.hpp"

#include <set>

#include "core/files.hpp"
#include "runtime/artifact.hpp"
#include "runtime/parallel/threads.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

class StoreTest : public testing::Test {
 protected:
  Published publish(const std::string& key, bool as_current = true) {
    return store.publish("tower", key, new_artifact("test"), as_current);
  }
  std::string key_of(const std::string& reference) {
    return load_manifest(store.resolve(reference)).key;
  }

  Scratch scratch;
  Store store{scratch.path() / "store"};
};

TEST_F(StoreTest, NumbersVersionsAndPublishesEachKeyOnce) {
  const auto first = publish("a");
  const auto bytes = read_file(first.file);
  EXPECT_TRUE(first.is_new);
  EXPECT_EQ(publish("b").version, 2);
  EXPECT_EQ(key_of("tower"), "b");
  EXPECT_EQ(key_of("tower@1"), "a");

  const auto again = publish("a");
  EXPECT_FALSE(again.is_new);
  EXPECT_EQ(read_file(again.file), bytes);
  EXPECT_EQ(store.versions("tower"), (std::vector{1, 2}));
  EXPECT_EQ(key_of("tower"), "a");
}

TEST_F(StoreTest, HoldsBackAVersionUntilItIsMadeCurrent) {
  publish("poor", false);
  EXPECT_THAT(error_of([&] { key_of("tower"); }), HasSubstr("tower@1"));
  publish("good");
  publish("worse", false);
  EXPECT_EQ(key_of("tower"), "good");
  store.make_current("tower", 3);
  EXPECT_EQ(key_of("tower"), "worse");
}

TEST_F(StoreTest, RivalsNeitherLoseNorDoubleAVersion) {
  parallel_for(24, 8, [&](std::size_t task) { publish(std::to_string(task / 2)); });
  ASSERT_EQ(store.versions("tower").size(), 12);
  std::set<std::string> keys;
  for (int version = 1; version <= 12; ++version)
    keys.insert(key_of("tower@" + std::to_string(version)));
  EXPECT_EQ(keys.size(), 12);
}

TEST_F(StoreTest, PublishesAfreshOverADamagedVersion) {
  write_file(publish("a").file, "torn");
  EXPECT_EQ(publish("a").version, 2);
}

TEST_F(StoreTest, SaysWhatItHoldsInstead) {
  publish("a");
  EXPECT_THAT(error_of([&] { key_of("towre"); }), HasSubstr("Did you mean 'tower'?"));
  EXPECT_THAT(error_of([&] { key_of("tower@7"); }), HasSubstr("versions 1"));
  EXPECT_THAT(error_of([&] { store.publish("../x", "a", new_artifact("test")); }),
              HasSubstr("cannot name"));
}

}  // namespace
}  // namespace fieldcast::test
