#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/inputs.hpp"
#include "core/units.hpp"

namespace fieldcast {

/// What every part of the program needs from a study file. Each reads its own section of `root`.
struct Study {
  explicit Study(const std::filesystem::path& file) : Study(Section::read(file)) {}
  explicit Study(Section document);

  Section root;
  std::string name;  ///< Safe as a file name.
  UnitSystem units;
  std::vector<Input> inputs;
};

}  // namespace fieldcast
