#include "autograder/classroom/gradebook.hpp"

#include <random>

#include "autograder/tests/support.hpp"

namespace gpulab::test {
namespace {

const std::string canvas_export =
    "Student,ID,SIS Login ID,Section,Lab 1 (501),Lab 2 (502),Current Score\n"
    "    Points Possible,,,,80.00,10.00,(read only)\n"
    "\"One, Student\",11,one,A,<1>,3,\n"
    "\"Two, \"\"S\"\"\",12,two,A,<2>,,\n"
    "\"Three, Student\",111,three,A,5,,\n";

const std::string moodle_export =
    "Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Last modified (grade)\",Feedback\n"
    "\"Participant 11\",\"Student One\",\"Submitted - 2 days late\",<1>,80.00,-,\"a\nb\"\n"
    "\"Participant 12\",\"two\",\"Submitted\",<2>,80.00,-,\n";

/// For a student of `lms` with the id 11, and one from a folder "Two".
FilledGradebook fill_in(const std::string& text, const std::string& lms, const std::string& column,
                        bool scale = false, const std::vector<std::string>& review = {}) {
  const Student one{"one_11", lms, "11"};
  const Student two{"Two"};
  return Gradebook(text, "book.csv", column, scale)
      .fill({{.student = &one, .review = review, .score = 72.5, .max_score = 80},
             {.student = &two, .score = 0, .max_score = 80}});
}

void expect_filled(const std::string& form, const std::string& lms, const std::string& column,
                   const std::string& first = "72.5") {
  EXPECT_EQ(fill_in(edited(form, {{"<1>", "\"4\""}, {"<2>", ""}}), lms, column).text,
            edited(form, {{"<1>", first}, {"<2>", "0"}}));
}

TEST(Gradebooks, OnlyTheGradesChangeHoweverTheFileWasSaved) {
  for (const auto& [lms, form] : {std::pair("canvas", canvas_export), {"moodle", moodle_export}}) {
    const std::string column = form == canvas_export ? "lab 1" : "";
    for (const std::string& saved :
         {form, "\xEF\xBB\xBF" + edited(form, {{"\n", "\r\n"}}), edited(form, {{"\n", "\r"}}),
          edited(form, {{",", "\t"}}), "sep=;\n" + edited(form, {{",", ";"}}),
          "Spring term,,\n\n" + form + ",,,\n\n", form.substr(0, form.size() - 1)}) {
      expect_filled(saved, lms, column);
    }
    expect_filled(edited(form, {{",", ";"}, {"80.00", "80,00"}}), lms, column, "72,5");
    expect_filled(edited(form, {{"80.00", "\"80,00\""}}), lms, column, "\"72,5\"");
  }
  expect_filled(edited(moodle_export, {{"Identifier", "ID"},
                                       {"Participant ", "Teilnehmer/in"},
                                       {"(grade)", "(Bewertung)"},
                                       {",Grade,", ",Bewertung,"}}),
                "moodle", "");
  expect_filled("Lab（5）,Section,SIS Login ID,ID\n<1>,A,one,11\n<2>,A,two,12\n", "canvas", "Lab");
  EXPECT_EQ(fill_in("Student,ID,Section,Lab\nx,11\n", "canvas", "").text,
            "Student,ID,Section,Lab\nx,11,,72.5\n");
}

TEST(Gradebooks, SaysWhatItLeavesOut) {
  const auto remarks = [](const FilledGradebook& filled) { return join(filled.remarks, "\n"); };
  const FilledGradebook held = fill_in(canvas_export, "canvas", "Lab 1 (501)", false, {"a fault"});
  EXPECT_EQ(held.text, edited(canvas_export, {{"<2>", "0"}}));
  EXPECT_TRUE(has(remarks(held), "one_11 is left out: the score needs your review"));
  EXPECT_TRUE(
      has(remarks(fill_in(canvas_export, "moodle", "Lab 1")), "one_11 is left out: no row"));
  EXPECT_TRUE(has(remarks(fill_in(edited(canvas_export, {{"<1>", "EX"}}), "canvas", "Lab 1")),
                  "the gradebook excuses them"));
  EXPECT_TRUE(has(remarks(fill_in(canvas_export, "canvas", "Lab 2")), "column is out of 10;"));
  EXPECT_TRUE(has(fill_in(canvas_export, "canvas", "Lab 2", true).text, "<1>,9.06,"));

  const Gradebook worksheet(moodle_export, "book.csv", "", false);
  EXPECT_TRUE(worksheet.says_late({"one_11", "moodle", "11"}));
  EXPECT_FALSE(worksheet.says_late({"two_12", "moodle", "12"}));
}

TEST(Gradebooks, RefusesWhatItWouldHaveToGuess) {
  const auto error = [](const std::string& text, const std::string& column) {
    return error_of([&] { fill_in(text, "canvas", column); });
  };
  EXPECT_TRUE(has(error(canvas_export, ""), "to fill in:\n  Lab 1 (501)\n  Lab 2 (502)"));
  EXPECT_TRUE(has(error(canvas_export, "Lab 3"), "0 columns are named 'Lab 3'"));
  EXPECT_TRUE(has(error(canvas_export + "\"Four", "Lab 1"), "book.csv:6: a quote is never closed"));
  EXPECT_TRUE(has(error("name,score\nx,1\n", ""), "neither a Canvas gradebook"));
  EXPECT_TRUE(has(error("PK\3\4", ""), "a workbook"));
}

TEST(Csv, ReadsBackWhatItWrites) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> cells(2 + random() % 3);
    std::vector<std::string> written;
    for (std::string& cell : cells) {
      for (auto length = random() % 5; length > 0; --length) cell += "a ,\"\r\n"[random() % 6];
      written.push_back(csv_cell(cell));
    }
    const std::string text = join(written, ",") + "\r\n";
    const std::vector<CsvRow> rows = parse_csv(text, ',');
    ASSERT_EQ(rows.size(), 1U) << text;
    ASSERT_EQ(rows[0].cells.size(), cells.size()) << text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const CsvCell& cell = rows[0].cells[i];
      EXPECT_EQ(cell.text, cells[i]);
      EXPECT_EQ(text.substr(cell.begin, cell.end - cell.begin), written[i]);
    }
  }
}

}  // namespace
}  // namespace gpulab::test
