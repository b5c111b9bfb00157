#pragma once

#include <filesystem>
#include <string>

#include "core/study.hpp"

namespace fieldcast::app {

/// A study file, with every section read and checked but for `[model]` and `[outputs]`, which are
/// the worker's to read.
struct Plan {
  explicit Plan(std::filesystem::path study_file);

  std::filesystem::path file;
  std::string text;
  Study study;
};

}  // namespace fieldcast::app
