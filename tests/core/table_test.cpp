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
}

TEST(Table, ReadsThousandsWhereTheColumnLeavesNoDoubt) {
  for (const char* text : {
           "load,sag\n\"2,500.0\",1\n\"1,200,300\",2\n950,3\n",
           "load,sag\n\"2,500\",1\n\"1,200,300\",2\n950,3\n",
           "load;sag\n2.500;1\n1.200.300;2\n950;3\n",
           "load;sag\n2.500,00;1\n1.200.300,00;2\n950,00;3\n",
           "load;sag\n2\u202F500,0;1\n1\u00A0200\u00A0300;2\n950;3\n",
           "load;sag\n2'500.0;1\n1'200'300;2\n950;3\n",
           "load\tsag\n2,500\t1\n12,00,300\t2\n950\t3\n",
       })
    EXPECT_EQ(read_cells(text), (Cells{{2500, 1}, {1200300, 2}, {950, 3}})) << text;
  EXPECT_EQ(read_cells("load,sag\n\"2,501\",0.5\n"), (Cells{{2501, 0.5}}));
  EXPECT_EQ(read_cells("load;sag\n-2.501;0,5\n"), (Cells{{-2501, 0.5}}));
  EXPECT_EQ(read_cells("load;sag\n2.500;1\n950;2\n"), (Cells{{2500, 1}, {950, 2}}));
  EXPECT_EQ(read_cells("load,sag\n2.500,1\n950,2\n"), (Cells{{2.5, 1}, {950, 2}}));
  EXPECT_EQ(read_cells("load,sag,bolts\n2.501,1.125,\"1,2\"\n"), (Cells{{2.501, 1.125}}));
  for (const char* cell : {"\"1,23.5\"", "\"1234,567.5\"", "\"1,234e3\"", "\"0,123.5\"", "1 23"})
    EXPECT_THAT(table_error(fmt::format("load,sag\n1.5,2.5\n{},2.5\n", cell)),
                HasSubstr(":3: load"));
}

std::vector<std::string> dates_in(const std::string& rows) {
  const Scratch scratch;
  TableReader table(scratch.write("t.csv", "time;load\n" + rows));
  std::vector<std::string> dates;
  while (table.next()) dates.push_back(table.text(0));
  return dates;
}

TEST(Table, ReadsLocalDatesWhereTheColumnLeavesNoDoubt) {
  for (const char* rows : {
           "04.03.2027 00:05:30;1\n13.03.2027 15:00;2\n",
           "04/03/2027 0:05:30;1\n13/03/2027 15:00;2\n",
           "3/4/2027 12:05:30 AM;1\n3/13/2027 3:00 PM;2\n",
           "3/4/27 0:05:30;1\n3/13/27 15:00;2\n",
           "2027/3/4 0:05:30;1\n2027/3/13 15:00;2\n",
           "04-Mar-27 00:05:30;1\n13-Mar-27 15:00;2\n",
       })
    EXPECT_THAT(dates_in(rows), testing::ElementsAre("2027-03-04T00:05:30", "2027-03-13T15:00"))
        << rows;
  for (const std::string other : {"05/03/2027", "13/03/2027;1\n03/13/2027", "30/02/2027"})
    EXPECT_EQ(dates_in("04/03/2027;1\n" + other + ";2\n")[0], "04/03/2027") << other;
  EXPECT_EQ(dates_in("27/03/04;1\n")[0], "27/03/04");
  EXPECT_EQ(dates_in("1.2.10;1\n")[0], "1.2.10");
  EXPECT_THAT(table_error("load,sag\n04/03/2027,1\n"), HasSubstr("the day from the month"));

  std::string log;
  for (int row = 0; row < 10'000; ++row) log += "04/03/2027 08:15;1\n";
  EXPECT_EQ(dates_in(log + "13/03/2027 08:15;1\n")[0], "2027-03-04T08:15");
}

TEST(Table, PassesOverAnIndexColumn) {
  for (const char* text :
       {",load,sag\n0,1.5,2\n1,3,4\n", "\"load\" \"sag\"\n\"1\" 1.5 2\n\"2\" 3 4\n",
        "\"load\";\"sag\"\n\"1\";1,5;2\n\"2\";3;4\n"})
    EXPECT_EQ(read_cells(text), (Cells{{1.5, 2}, {3, 4}})) << text;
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
