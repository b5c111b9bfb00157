#include "decks/write_back.hpp"

#include "core/files.hpp"
#include "decks/deck_study.hpp"
#include "decks/readers.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

TEST(WriteBack, AFieldHoldsAsManyDigitsAsFit) {
  EXPECT_EQ(decks::real_in_field(1234.56789, 8), "1234.568");
  EXPECT_EQ(decks::real_in_field(-0.123456789, 8), "-.123457");
  EXPECT_EQ(decks::real_in_field(2.1234567e11, 8), "2.123+11");
  EXPECT_EQ(decks::real_in_field(7.8512345e-9, 8), "7.8512-9");
  EXPECT_EQ(decks::real_in_field(1.2345678e-4, 8), "1.2346-4");
}

TEST(WriteBack, OnlyTheBoundNumbersChange) {
  const Scratch scratch;
  const std::string main =
      "SOL 103\r\nCEND\r\nMETHOD=1\r\nBEGIN BULK\r\nINCLUDE 'more.bdf'\r\n"
      "GRID,1,,0.,0.,0.\r\nGRID,2,,1.,0.,0.\r\nCONROD,1,1,2,1,2.5 $ the "
      "rod\r\nEIGRL,1,,,1\r\nENDDATA\r\n";
  scratch.write("more.bdf", "MAT1    1       2.1+11  8.1+10          7850.\n");
  const auto deck = decks::read_deck(scratch.write("rod.bdf", main));
  const auto index = [&](const char* name) {
    return decks::parameters_named(deck, name, {}).at(0);
  };
  const auto copy = decks::write_back(
      deck, {{index("MAT1 1 E"), 1.987654e11}, {index("CONROD 1 A"), 3}}, scratch.path() / "new");
  EXPECT_EQ(read_file(copy), std::string(main).replace(main.find("2.5"), 3, "3.000000000"));
  EXPECT_EQ(read_file(scratch.path() / "new/more.bdf"),
            "MAT1    1       1.988+118.1+10          7850.\n");
  EXPECT_THAT(error_of([&] { decks::write_back(deck, {}, scratch.path()); }),
              HasSubstr("holds the deck itself"));
}

}  // namespace
}  // namespace fieldcast::test
