#include "core/cores.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <vector>

namespace fieldcast {

int count_cores(std::span<const int> processors, const std::filesystem::path& folder) {
  std::set<std::string> cores;
  for (const int processor : processors) {
    auto siblings = std::to_string(processor);
    std::ifstream(folder / fmt::format("cpu{}/topology/thread_siblings_list", processor)) >>
        siblings;
    cores.insert(siblings);
  }
  return static_cast<int>(cores.size());
}

int available_cores() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor)
    if (CPU_ISSET(processor, &mask)) processors.push_back(processor);
  double cores = count_cores(processors, "/sys/devices/system/cpu");
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    cores = std::min(cores, std::ceil(quota / period));
  return std::max(1, static_cast<int>(cores));
}

}  // namespace fieldcast
