#pragma once

#include <fstream>
#include <sstream>

#include "tests/solid/studies.hpp"

namespace fieldcast::test {

/// Pieces of a study's text, each with its replacement.
using StudyEdits = std::vector<std::pair<std::string, std::string>>;

/// Solves a static, modal or buckling study at its nominal inputs, with error bands.
inline Solved solve_banded(const std::string& text, const std::string& geometry = "",
                           int mesh_level = 0) {
  const StudyFolder folder(text, geometry);
  static_cast<void>(folder.study.root.find("quality"));
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  const auto make = has("load_factor") ? fem::make_buckling_model
                    : has("frequency") ? fem::make_modal_model
                                       : fem::make_static_model;
  return solve(*make_model(make, folder.study), {.inputs = nominal_values(folder.study.inputs),
                                                 .fidelity = {.mesh = mesh_level},
                                                 .estimate_errors = true});
}

/// Solves a changed copy of the study `name` under examples/.
inline Solved solve_edited(const std::string& name, StudyEdits edits = {}, int mesh_level = 0) {
  const auto file = source_path("examples") / (name + ".toml");
  std::ostringstream stream;
  stream << std::ifstream(file).rdbuf();
  auto text = stream.str();
  edits.emplace_back("geometry = \"", "geometry = \"" + file.parent_path().string() + "/");
  for (const auto& [from, to] : edits) text.replace(text.find(from), from.size(), to);
  return solve_banded(text, "", mesh_level);
}

/// Checks that the band of each output that is `ok` holds its converged value.
inline void expect_bands_hold(const Solved& solved, const std::vector<double>& converged) {
  ASSERT_EQ(solved.errors.size(), converged.size());
  for (std::size_t i = 0; i < converged.size(); ++i) {
    if (!solved.errors[i].ok()) continue;
    EXPECT_NEAR(solved.outputs[i], converged[i], solved.errors[i].half_width) << "output " << i;
  }
}

}  // namespace fieldcast::test
