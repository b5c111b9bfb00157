#pragma once

#include <algorithm>

#include "tests/support/support.hpp"

namespace fieldcast::test {

/// The names of the artifacts in tests/runtime/stored, of which every kind has one.
inline std::vector<std::string> stored_artifacts() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/runtime/stored")))
    if (entry.path().extension() == ".fcast") names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

class StoredTest : public testing::TestWithParam<std::string> {
 protected:
  const std::filesystem::path file = source_path("tests/runtime/stored") / GetParam();
};

}  // namespace fieldcast::test
