#include "core/files.hpp"
#include "decks/deck_study.hpp"
#include "decks/readers.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace fieldcast::test {
namespace {

/// Reads a deck, and translates each of its cases.
void read_whole(const std::filesystem::path& file) {
  for (std::size_t i = 1, count = decks::shared_deck(file)->cases.size(); i <= count; ++i)
    static_cast<void>(decks::translate(Section::parse(
        fmt::format("model = {{ deck = '{}', case = {} }}", file.filename().string(), i),
        file.parent_path() / "study.toml")));
}

TEST(Fuzz, NastranDecks) {
  auto samples = example_texts({"decks/blade.bdf"});
  samples.emplace_back(R"(SOL 101
CEND
SPC=1
SUBCASE 1
LOAD=1
BEGIN BULK
CORD2C,5,,0.,0.,0.,0.,0.,1.
,1.,0.,0.
GRID,1,,1.,0.,0.
GRID,2,,2.,0.,0.,5
GRID,3,,2.,1.,0.
GRID,4,,3.,1.,0.
MAT1,1,1.+6,,.25,1.
PBARL,1,1,,BOX
,.1,.2,.01,.01
CBAR,1,1,1,2,0.,1.,0.
,5,,0.,0.,.1
CONROD,2,2,3,1,.5
CELAS2,3,50.,3,2,4,1
RBE3,4,,4,3,1.,123,1,2
,3
SPC1,1,123456,1
FORCE,1,2,,9.,0.,1.,0.
GRAV,1,,9.81,0.,0.,-1.
ENDDATA
)");
  fuzz_file("model.bdf", samples, read_whole);
}

TEST(Fuzz, AbaqusDecks) {
  fuzz_file("model.inp", {R"(*Part, name=P
*Node
1, 0, 0, 0
2, 1, 0, 0
3, 0, 1, 0
4, 0, 0, 1
5, 1, 1, 0
*Element, type=C3D4, elset=Body
1, 1, 2, 3, 4
*Element, type=S3, elset=Wall
2, 2, 5, 3
*Solid Section, elset=Body, material=M
*Shell Section, elset=Wall, material=M, offset=0.5
0.01
*End Part
*Assembly, name=A
*Instance, name=I, part=P
1, 0, 0
0, 0, 0, 0, 0, 1, 90
*End Instance
*Nset, nset=Foot, instance=I, generate
1, 3, 1
*Surface, name=Side
I.Body, S3
*Equation
2
I.4, 1, 1., I.5, 3, -2.
*End Assembly
*Material, name=M
*Elastic
1000., 0.3
*Density
2.
*Boundary
Foot, ENCASTRE
*Step
*Static
*Dsload
Side, P, 3.
*Cload
I.5, 3, 1.
*End Step
*Step, perturbation
*Frequency
4
*End Step
)"},
            read_whole);
}

}  // namespace
}  // namespace fieldcast::test
