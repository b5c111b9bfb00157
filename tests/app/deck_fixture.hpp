#pragma once

#include <array>

#include "core/table.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {

class Decks : public ProgramTest {
 protected:
  using Motions = std::array<double, 6>;

  Json solve(const std::string& name, const std::string& text) {
    scratch.write(name, text);
    return json_of("solve --json --nodes nodes.csv " + name);
  }
  Json solve_nastran(const std::string& control, const std::string& bulk) {
    return solve("model.bdf", fmt::format("{}\nBEGIN BULK\n{}\nENDDATA\n", control, bulk));
  }

  [[nodiscard]] Motions motions_of(const std::string& node, int step = 1) const {
    TableReader table(scratch.path() / "nodes.csv");
    while (table.next())
      if (table.number(0) == step && table.text(1) == node)
        return {table.number(2), table.number(3), table.number(4),
                table.number(5), table.number(6), table.number(7)};
    throw std::out_of_range(node);
  }
};

/// A row of four hexahedra along x, each 2 by 1 by 1. The node at (i, j, k) halves is 100 i + 10 j
/// + k + 1.
inline std::string hexahedra(const std::string& type, double poisson) {
  const bool quadratic = type.starts_with("C3D20");
  const auto node = [](int i, int j, int k) { return 100 * i + 10 * j + k + 1; };
  std::string text = "*NODE\n", root = "*NSET, NSET=ROOT\n";
  for (int i = 0; i <= 8; ++i)
    for (int j = 0; j <= 2; ++j)
      for (int k = 0; k <= 2; ++k) {
        if (i % 2 + j % 2 + k % 2 > (quadratic ? 1 : 0)) continue;
        text += fmt::format("{}, {}, {}, {}\n", node(i, j, k), i, j / 2.0, k / 2.0 - 0.5);
        if (i == 0) root += fmt::format("{},\n", node(i, j, k));
      }
  text += fmt::format("{}*ELEMENT, TYPE={}, ELSET=BAR\n", root, type);
  for (int cell = 0; cell < 4; ++cell) {
    text += std::to_string(cell + 1);
    const std::array offsets{0,   200, 220, 20,  2,   202, 222, 22,  100, 210,
                             120, 10,  102, 212, 122, 12,  1,   201, 221, 21};
    for (int a = 0; a < (quadratic ? 20 : 8); ++a)
      text += fmt::format(",{}{}", a == 15 ? "\n" : " ", 200 * cell + offsets[a] + 1);
    text += "\n";
  }
  return text +
         fmt::format(
             "*SURFACE, NAME=END\n4, S4\n*MATERIAL, NAME=M\n*ELASTIC\n1200., {}\n*DENSITY\n3.\n"
             "*SOLID SECTION, ELSET=BAR, MATERIAL=M\n",
             poisson);
}

}  // namespace fieldcast::test
