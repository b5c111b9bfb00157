#include <cmath>
#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

using testing::HasSubstr;

/// A chain of equal masses and springs, whose first mass may be held by a further spring.
class Chains : public ProgramTest {
 protected:
  static constexpr int masses = 400;
  using Line = std::string(int row, int column, double value);

  void write(const std::string& stiffness, const std::string& mass, Line* line, bool held) {
    std::string springs, weights;
    for (int i = 1; i <= masses; ++i) {
      springs += line(i, i, i == masses || (i == 1 && !held) ? 800 : 1600);
      if (i > 1) springs += line(i, i - 1, -800);
      weights += line(i, i, 2);
    }
    scratch.write(stiffness, springs);
    scratch.write(mass, weights);
  }
  static std::string plain(int row, int column, double value) {
    return fmt::format("{} {} {}\n", row, column, value);
  }

  Outcome solve(const std::string& model, const std::string& more = "") {
    scratch.write("chain.toml", fmt::format("inputs.k = {{ range = [0.5, 4], nominal = 1 }}\n"
                                            "[model]\ntype = 'matrices'\n{}\n[outputs]\n"
                                            "f2 = {{ quantity = 'frequency', mode = 2 }}\n{}\n",
                                            model, more));
    return fieldcast("solve chain.toml --set k=4 --json");
  }
  static std::string terms(const std::string& stiffness, const std::string& mass) {
    return fmt::format(
        "stiffness = [{{ file = '{}', factor = 'k' }}]\nmass = [{{ file = '{}' }}]\n", stiffness,
        mass);
  }
  /// With k = 4, for a mode with this phase between neighbours.
  static double hertz(double phase) { return 40 * std::sin(phase / 2) / std::numbers::pi; }
  const double second_ = hertz(3 * std::numbers::pi / (2 * masses + 1));
};

TEST_F(Chains, PlainRowsGiveModesAndDisplacements) {
  write("k.txt", "m.txt", plain, true);
  const auto solved = solve(terms("k.txt", "m.txt") + "loads = [{ row = 400, force = 16 }]",
                            "sag = { quantity = 'displacement', row = 100 }")
                          .json();
  EXPECT_NEAR(solved["outputs"]["f2"], second_, 1e-8);
  EXPECT_NEAR(solved["outputs"]["sag"], 100 * 16.0 / 3200, 1e-9);
  EXPECT_EQ(solved["status"], "ok");
}

TEST_F(Chains, EachProgramsFormatGivesTheSameModes) {
  write(
      "job.sti", "job.mas", [](int r, int c, double value) { return plain(c, r, value); }, true);
  std::string rows;
  for (int i = 0; i < masses; ++i) rows += fmt::format("{}.{}\n", 7 + i / 3, 1 + i % 3);
  scratch.write("job.dof", rows);
  EXPECT_NEAR(solve(terms("job.sti", "job.mas")).json()["outputs"]["f2"], second_, 1e-8);

  write(
      "k.mtx", "m.mtx",
      [](int r, int c, double value) {
        return fmt::format("{},1, {},1, {:.15e}\r\n", r + 1, c + 1, value);
      },
      true);
  scratch.write("k.mtx", text_of("k.mtx") + "1,1, 1,1, 1.0e+36\n2,1, 1,1, -800.\n");
  EXPECT_NEAR(solve(terms("k.mtx", "m.mtx")).json()["outputs"]["f2"], second_, 1e-8);

  write(
      "k.pch", "m.pch",
      [](int r, int c, double value) {
        return fmt::format("DMIG*   {:<16}{:>16}{:>16}\n*       {:>16}{:>16}{:>16.9E}\n",
                           value == 2 ? "MAAX" : "KAAX", c, 3, r, 3, value);
      },
      true);
  scratch.write("job.pch", "DMIG    KAAX           0       6       2\n" + text_of("k.pch") +
                               "DMIG,MAAX,0,6,2\n" + text_of("m.pch"));
  EXPECT_THAT(solve(terms("job.pch", "job.pch")).errors, HasSubstr("KAAX, MAAX"));
  EXPECT_NEAR(
      solve(terms("job.pch', name = 'KAAX", "job.pch', name = 'maax")).json()["outputs"]["f2"],
      second_, 1e-8);
}

TEST_F(Chains, AFreeChainMustStateItsRigidMode) {
  write("k.txt", "m.txt", plain, false);
  const auto model = terms("k.txt", "m.txt");
  EXPECT_THAT(solve(model).errors, HasSubstr("rigid_modes"));
  EXPECT_THAT(solve(model + "rigid_modes = 2").errors, HasSubstr("the matrices have 1"));
  EXPECT_NEAR(solve(model + "rigid_modes = 1").json()["outputs"]["f2"],
              hertz(2 * std::numbers::pi / masses), 1e-8);
}

TEST_F(Chains, AModeKeepsItsShapeWhereAnotherCrossesIt) {
  scratch.write("k.txt", "1 1 1\n");
  scratch.write("other.txt", "2 2 2\n3 3 50\n");
  scratch.write("m.txt", "1 1 1\n2 2 1\n3 3 1\n");
  const auto model = replaced(terms("k.txt", "m.txt"), "}]", "}, { file = 'other.txt' }]");
  EXPECT_NEAR(solve(model).json()["outputs"]["f2"], std::sqrt(2) / (2 * std::numbers::pi), 1e-9);
}

TEST_F(Chains, TooFewDigitsAreNotOk) {
  write(
      "k.txt", "m.txt",
      [](int r, int c, double value) { return fmt::format("{} {} {:.6e}\n", r, c, value / 7); },
      true);
  const auto solved =
      solve(terms("k.txt", "m.txt"), "f1 = { quantity = 'frequency', mode = 1 }").json();
  EXPECT_EQ(solved["status"], "uncertain");
  EXPECT_NEAR(solved["outputs"]["f2"], second_, solved["errors"]["f2"]);
}

TEST_F(Chains, AFaultyFileIsRefusedWithItsCause) {
  scratch.write("m.txt", "1 1 1\n2 2 1\n");
  const auto refusal = [&](const std::string& text) {
    scratch.write("k.txt", text);
    return solve(terms("k.txt", "m.txt")).errors;
  };
  EXPECT_THAT(refusal("1 1 2\n2 2 2\n1 2 -1\n2 1 -0.5\n"), HasSubstr("not symmetric"));
  EXPECT_THAT(refusal("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 2 2\n"),
              HasSubstr("states 3 entries"));
  EXPECT_THAT(refusal("1 1 2\n2 2\n"), HasSubstr("k.txt:2"));
  EXPECT_THAT(refusal("1 1 2\n"), HasSubstr("row 2 has no stiffness"));
  EXPECT_THAT(refusal("2 2 3\n1 1 2\n2 1 -1\n2 2 2\n"), HasSubstr("may be its size"));
  EXPECT_THAT(refusal("% Frame\n%MatrixMarket matrix coordinate real symmetric\n1 1 1\n2 2 2\n"),
              HasSubstr("has the row 2"));
  scratch.write("m.txt", "1 1 1\n2 1 3\n2 2 1\n");
  EXPECT_THAT(refusal("1 1 2\n2 2 2\n"), HasSubstr("negative mass"));
}

TEST_F(Chains, FilesOfDifferentModelsAreRefused) {
  scratch.write("job.dof", "1.1\n2.1\n3.1\n");
  scratch.write("job.sti", "1 1 2\n2 2 3\n3 3 4\n");
  scratch.write("job.mas", "1 1 1\n2 2 1\n");
  EXPECT_THAT(solve(terms("job.sti", "job.mas")).errors, HasSubstr("ends at the row 2"));

  scratch.write("job.mas", "1 1 1\n2 2 1\n3 3 1\n");
  scratch.write("mount.dof", "2.1\n");
  scratch.write("mount.sti", "1 1 2\n");
  const auto model = replaced(terms("job.sti", "job.mas"), "}]", "}, { file = 'mount.sti' }]");
  EXPECT_THAT(solve(model).errors, HasSubstr("same_supports"));
  EXPECT_NEAR(solve(model + "same_supports = true").json()["outputs"]["f2"],
              4 / (2 * std::numbers::pi), 1e-9);
}

}  // namespace
}  // namespace fieldcast::test
