#include "core/table.hpp"

#include <cmath>

#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using Cells = std::vector<std::vector<double>>;

Cells read_cells(std::string_view text, const std::vector<std::string>& names = {"load", "sag"}) {
  const Scratch scratch;
  TableReader table(scratch.write("t.csv", text), names);
  Cells cells;
  while (table.next()) {
    auto& row = cells.emplace_back();
    for (const auto& name : names) row.push_back(table.number(table.column(name)));
  }
  return cells;
}

std::string table_error(std::string_view text) {
  return error_of([&] { read_cells(text); });
}

TEST(Table, ReadsTheSameNumbersHoweverTheyWereSaved) {
  for (const char* text : {
           "load,sag\n1.5,-2e-3\n20,0.25\n",
           "load,sag\r\n1.5,-2e-3\r\n20,0.25",
           "load,sag\r1.5,-2e-3\r20,0.25\r",
           "\xEF\xBB\xBFload;sag\n1,5;-2E-3\n20;0,25\n",
           "load,sag\n1.5,\u22120.002\n20,0.25\n",
           "sep=;\nload;sag\n1.5;-0.002\n20;0.25\n",
           "LOAD\tSag\n1,5\t-0,002\n+20\t0,25\n",
           "\"load\",\"sag\"\n\"1,5\",\"-0,002\"\n\"20\",\"0,25\"\n",
           "Beam tests, March\nExported,2024\n\nload, sag\n\n1.5, -0.002\n,\n20, .25\n\n",
           "Beam tests;;\nload;sag;\n1,5;-0,002;\n20;0,25;\n",
           "# load sag\n  1.5   -0.002\n# a remark\n 20  0.25\n",
           "note,sag,load\n\"a; b, \"\"c\"\"\nd\",-0.002,1.5\nnote,sag,load\n,0.25,20\n",
       })
    EXPECT_EQ(read_cells(text), (Cells{{1.5, -0.002}, {20, 0.25}})) << text;
}

TEST(Table, TellsWholeNumbersFromDecimalCommas) {
  EXPECT_EQ(read_cells("load,sag\n1,5\n2,25\n"), (Cells{{1, 5}, {2, 25}}));
  EXPECT_EQ(read_cells("load;sag\n1,500;2\n"), (Cells{{1.5, 2}}));
  EXPECT_EQ(read_cells("load\n1,5\n20\n", {"load"}), (Cells{{1.5}, {20}}));
  EXPECT_THAT(error_of([] { read_cells("load\n1,500\n", {"load"}); }), HasSubstr("thousands"));
  EXPECT_THAT(table_error("load;sag\n2.500,5;1,5\n"), HasSubstr("t.csv:2: load: '2.500,5'"));
}

TEST(Table, GivesNanForMissingValues) {
  for (const auto& row : read_cells("load,sag\n1,\n2,NaN\n3,#N/A\n4\n5,NA\n"))
    EXPECT_TRUE(std::isnan(row[1])) << row[0];
}

TEST(Table, KeepsEmptyRowsForThoseWhoAnswerRowByRow) {
  const auto lines_read = [](std::string_view text) {
    const Scratch scratch;
    TableReader table(scratch.write("t.csv", text));
    std::vector<int> lines;
    while (table.next(TableReader::EmptyRows::keep)) lines.push_back(table.place(0).line);
    return lines;
  };
  EXPECT_EQ(lines_read("load,sag\n,\n1,2\n\n,\n3,4\n,\n\n"), (std::vector{2, 3, 5, 6, 7}));
  EXPECT_EQ(lines_read("load\r\n1\r\n\r\n\"\"\r\n2\r\n\r\n"), (std::vector{2, 3, 4, 5}));
  EXPECT_EQ(lines_read("load\r1\r\r2\r"), (std::vector{2, 3, 4}));
}

TEST(Table, DoesNotTakeALabelForAComment) {
  EXPECT_EQ(read_cells("run,load,sag,note\n#1,1,2,\n#remark,,,\n#2,3,4,cracked\n"),
            (Cells{{1, 2}, {3, 4}}));
}

TEST(Table, ReadsAHeaderOfManyColumns) {
  std::string header, row;
  for (int column = 0; column < 20'000; ++column) {
    header += fmt::format("gauge{};", column);
    row += "0,5;";
  }
  EXPECT_EQ(read_cells(header + "load;sag\n" + row + "1,5;2\n"), (Cells{{1.5, 2}}));
}

TEST(Table, RefusesARowThatNeverEnds) {
  EXPECT_THAT(table_error(std::string(17 << 20, 'a')), HasSubstr("t.csv:1: starts a row of more"));
  std::string open_quote = "load,sag\n1,2\n3,\"4\n";
  while (open_quote.size() < 17 << 20) open_quote += std::string(100, '5') + ",6\n";
  EXPECT_THAT(table_error(open_quote), HasSubstr("t.csv:3: starts a row of more"));
}

TEST(Table, NamesTheLineOfWhatItCannotRead) {
  EXPECT_THAT(table_error("load,sag\n1,2\n\n3,4 mm\n"), HasSubstr("t.csv:4: sag: '4 mm'"));
  EXPECT_THAT(table_error("load,sag\n\"1,234\",2\n"), HasSubstr("thousands"));
  EXPECT_THAT(table_error("load;sag\n1,5;2,5\n1.234;2\n"), HasSubstr("t.csv:3: load"));
  EXPECT_THAT(table_error("load,sag\n1,5,2,5\n"), HasSubstr("t.csv:2: has 4 cells"));
  EXPECT_THAT(table_error("load,sog\n1,2\n"), HasSubstr("Did you mean 'sog'?"));
  EXPECT_THAT(table_error("load,sag,sag\n1,2,3\n"), HasSubstr("2 columns named 'sag'"));
  EXPECT_THAT(table_error("1,2\n3,4\n"), HasSubstr("no header"));
  EXPECT_THAT(table_error("load,sag\n1,\"2\n3,4\n"), HasSubstr("t.csv:2: starts a quoted cell"));
  EXPECT_THAT(table_error(std::string_view("l\0o\0", 4)), HasSubstr("UTF-8"));
}

TEST(Table, ReadsBackExactlyWhatWasWrittenAcrossManyBlocks) {
  RandomStream random(1, "table");
  TableWriter csv;
  csv.text("load").text("sag").end_row();
  Cells cells;
  for (int row = 0; row < 10'000; ++row) {
    cells.push_back({random.normal(), std::exp(100 * random.normal())});
    csv.number(cells.back()[0]).number(cells.back()[1]).end_row();
  }
  EXPECT_EQ(read_cells(csv.take()), cells);
}

TEST(Table, WritesTextThatStaysText) {
  TableWriter csv;
  csv.text("=1+1").text("a,\"b\"").number(std::nan("")).number(-1).end_row();
  EXPECT_EQ(csv.take(), "'=1+1,\"a,\"\"b\"\"\",,-1\n");
}

}  // namespace
}  // namespace fieldcast::test
