#include "core/cores.hpp"

#include "core/files.hpp"
#include "tests/support/support.hpp"

namespace fieldcast {
namespace {

TEST(Cores, HardwareThreadsOfOneCoreCountOnce) {
  const test::Scratch machine;
  for (int processor = 0; processor < 8; ++processor) {
    const auto folder = machine.path() / fmt::format("cpu{}/topology", processor);
    create_directories(folder);
    write_file(folder / "thread_siblings_list",
               fmt::format("{},{}\n", processor % 4, processor % 4 + 4));
  }
  EXPECT_EQ(count_cores(std::vector{0, 1, 2, 3, 4, 5, 6, 7}, machine.path()), 4);
  EXPECT_EQ(count_cores(std::vector{0, 4}, machine.path()), 1);
  EXPECT_EQ(count_cores(std::vector{1, 6, 7}, machine.path()), 3);
  EXPECT_EQ(count_cores(std::vector{0, 4}, machine.path() / "untold"), 2);
}

}  // namespace
}  // namespace fieldcast
