#pragma once

#include <fmt/format.h>

#include "core/files.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {

/// A heat study of the fixtures' block. `rest` begins inside [model].
inline std::string heat_study(std::string_view rest) {
  return fmt::format("name = 'heat'\n[model]\ntype = 'heat'\ngeometry = 'part.geo'\n{}\n", rest);
}

inline Solved solve_heat(std::string_view rest, Fidelity fidelity = {},
                         const std::string& geometry = block_geo) {
  const StudyFolder folder(heat_study(rest), geometry);
  return solve(fem::make_heat_model, folder.study, fidelity);
}

/// A shipped example, with each text of `changes` replaced by the one beside it.
inline Study example(const std::string& name,
                     const std::vector<std::pair<std::string, std::string>>& changes = {}) {
  const auto path = source_path("examples/" + name + ".toml");
  auto text = read_file(path);
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return Study(Section::parse(text, path));
}

}  // namespace fieldcast::test
