// Second downloads, and the decisions that were made on the first.
#include "autograder/classroom/tests/marked_class.hpp"

namespace gpulab::test {
namespace {

using Attempts = MarkedClass;

TEST_F(Attempts, AResubmittedStepKeepsTheOthers) {
  hand_in("first/ann_11_900_", {10, 50, 0});
  EXPECT_FALSE(contains(run("first"), "Changed scores"));
  hand_in("second/ann_11_950_", {-1, -1, 20});
  EXPECT_TRUE(has(run("second"),
                  "Changed scores:\n  ann_11: 60 -> 80\n"
                  "    01_scale/3_host went from 0 to 20 with other files\n"));
  EXPECT_EQ(score("ann_11"), "80");
  EXPECT_EQ(output("attempts/ann_11/1/01_scale/3_host.cu"), answer(3, 0));
  EXPECT_FALSE(contains(run("second"), "Changed scores"));
  EXPECT_EQ(row("ann_11")["notes"],
            "attempt 2 of 2 counts, from second | kept from an earlier attempt: "
            "01_scale/1_plain.cu, 01_scale/2_fast.cu");
  EXPECT_TRUE(has(output("changes.csv"), ",ann_11,60,80,yes,01_scale/3_host went from 0 to 20"));

  put_file(root / "course/labs/01_scale/2_fast.cu", "skeleton\n");
  put_file(root / "third/renamed_11_990_2_fast.cu", "skeleton\r\n");
  run("third");
  EXPECT_EQ(score("ann_11"), "80");
  EXPECT_EQ(row("ann_11")["attempt"], "3");
}

TEST_F(Attempts, AFallWaitsForTheInstructor) {
  write_file(root / "book.csv", "Student,ID,Section,Lab (5)\nAnn,11,A,\n");
  hand_in("first/ann_11_900_", {10, 50, 20});
  run("first", {"--gradebook", "book.csv"});
  hand_in("second/ann_11_950_", {-1, 0, -1});
  // Nobody can accept what they have not seen.
  EXPECT_TRUE(has(run("second", {"--accept-all"}), "ann_11 is not accepted"));
  run();
  EXPECT_EQ(score("ann_11"), "30?");
  EXPECT_TRUE(
      has(row("ann_11")["review"], "fallen by 50 since it was last final: 01_scale/2_fast"));
  EXPECT_EQ(output("gradebook.csv"), "Student,ID,Section,Lab (5)\n");

  decide("students:\n  ann:\n    - attempt: 1\n      reason: Sent by mistake.\n");
  run();
  EXPECT_EQ(score("ann_11"), "80");
  decide("");
  run();
  run("", {"--accept", "ann"});
  run();
  EXPECT_EQ(score("ann_11"), "30");
  EXPECT_TRUE(has(output("gradebook.csv"), "Ann,11,A,30\n"));
}

TEST_F(Attempts, AChangeOfTheCourseThatLowersAScoreIsAFallToo) {
  hand_in("in/ann/", {10, 50, 20});
  run("in");
  const Classroom room({.out = root / out, .course = root / "course"});
  const Lab& graded = room.labs.front();
  room.folder.store(room.key_of(graded, graded.steps[1], {{"2_fast.cu", answer(2, 50)}}),
                    {.status = Status::too_slow, .score = 10});
  EXPECT_TRUE(has(run(), "from 50 to 10 with the same files"));
  EXPECT_EQ(score("ann"), "40?");
}

TEST_F(Attempts, TheBestCountsIfTheCourseSaysSo) {
  add_to_course("attempts: best\n");
  hand_in("first/ann_11_900_", {10, 50, 0});
  hand_in("second/ann_11_950_", {10, 0, 20});
  run("first");
  run("second");
  EXPECT_EQ(score("ann_11"), "60");
  EXPECT_EQ(output("submissions/ann_11/01_scale/2_fast.cu"), answer(2, 50));
  put_file(root / "third/ann_11_990_code.pdf", "%PDF");
  run("third");
  EXPECT_TRUE(has(row("ann_11")["review"], "attempt 3 may be better"));
}

TEST_F(Attempts, AReportAloneKeepsTheSteps) {
  hand_in("first/ann_11_900_", {10, 50, 20});
  hand_in("first/bob_12_901_", {10, 0, 20});
  run("first");
  for (const char* const file : {"second/ann_11_950_report.pdf", "third/bob_12_951_fixed.pdf"}) {
    put_file(root / file, "%PDF");
    run(fs::path(file).parent_path());
  }
  EXPECT_EQ(score("ann_11"), "80");
  EXPECT_EQ(score("bob_12"), "30?");
}

TEST_F(Attempts, AnIntakeThatWasKilledIsFinished) {
  hand_in("first/ann_11_900_", {10, 0, 0});
  hand_in("second/ann_11_950_", {10, 50, 0});
  run("first");
  write_file(root / out / "state/unfinished", (root / "second").string());
  EXPECT_TRUE(has(run(), "was stopped while it took in"));
  EXPECT_EQ(score("ann_11"), "60");
  EXPECT_FALSE(contains(run(), "was stopped"));
}

TEST_F(Attempts, AnOlderDownloadReplacesNothing) {
  hand_in("old/ann_11_900_", {0, 0, 0});
  hand_in("old/Bob B_7_assignsubmission_file/", {0, 0, 0});
  hand_in("new/ann_11_950_", {10, 50, 0});
  hand_in("new/Bob B_7_assignsubmission_file/", {10, 50, 0});
  date("old", 1);
  date("new", 2);
  run("new");
  EXPECT_TRUE(has(run("old"), "ann_11 are older than those that came from new"));
  run("old");
  for (const char* const student : {"ann_11", "Bob B_7"}) {
    EXPECT_EQ(score(student), "60");
    EXPECT_TRUE(has(row(student)["notes"], "attempt 2 of 2 counts"));
  }
}

TEST_F(Attempts, AnotherAssignmentsDownloadIsRefused) {
  add_second_lab();
  hand_in("first/Ann A_7_assignsubmission_file/", {10, 50, 20});
  run("first");
  const std::string before = output("state/students/Ann A_7.json");
  for (const char* const file : {"1_first.cu", "2_fast.cu"}) {
    put_file(root / "other/Ann A_7_assignsubmission_file" / file, "other\n");
  }
  EXPECT_TRUE(has(refusal("other"), "not a download of 01_scale: its files are those of 02_other"));
  hand_in("renumbered/Ann A_70_assignsubmission_file/", {0, 0, 0});
  EXPECT_TRUE(has(refusal("renumbered"), "numbers the same people differently"));
  put_file(root / "essays/a_1_100_essay.pdf", "");
  put_file(root / "essays/b_2_101_essay.pdf", "");
  EXPECT_TRUE(has(refusal("essays"), "nobody in it has a step file"));
  EXPECT_EQ(output("state/students/Ann A_7.json"), before);
  EXPECT_EQ(sorted_contents(root / out / "state/students").size(), 1U);

  run("renumbered", {"--student", "70"});
  EXPECT_EQ(score("Ann A_70"), "0");
}

TEST_F(Attempts, WhatIsNotRecognisedIsNeverAFinalZero) {
  put_file(root / "in/a_1_100_code.pdf", "%PDF");
  put_file(root / "in/b_2_text.html", "<p>my code</p>");
  hand_in("in/c_3_102_", {10, 0, 20});
  put_file(root / "in/c_3_103_2_fast_FINAL.cu", answer(2, 50));
  hand_in("in/d_4_104_", {10, 50, 20});
  put_file(root / "in/d_4_105_2_fast_old.cu", answer(2, 0));
  put_file(root / "in/d_4_106_answers.pdf", "%PDF");
  hand_in("in/e_5_107_", {10, -1, 20});
  put_file(root / "in/e_5_108_2_fast.docx", "PK");
  run("in");
  EXPECT_TRUE(has(row("a_1")["review"], "holds no step file, only code.pdf"));
  EXPECT_TRUE(has(row("b_2")["review"], "only text.html"));
  EXPECT_TRUE(has(row("c_3")["review"], "another file may be the one meant: 2_fast_FINAL.cu"));
  EXPECT_EQ(score("d_4"), "80");
  EXPECT_TRUE(has(row("d_4")["notes"], "2_fast_old.cu"));
  EXPECT_TRUE(has(row("d_4")["notes"], "belong in answers.md: answers.pdf"));
  EXPECT_TRUE(has(row("e_5")["review"], "there is 2_fast.docx"));

  decide("written:\n  1: 10\n");
  run("", {"--accept", "c"});
  EXPECT_TRUE(has(row("d_4")["review"], "answers.md (unclear)"));
  run("", {"--accept-all"});
  EXPECT_EQ(score("c_3"), "30");
  EXPECT_EQ(score("a_1"), "0?");
}

TEST_F(Attempts, ADecisionIsQuestionedWhenItsFilesChange) {
  for (const std::string student : {"a_1", "b_2", "c_3"}) {
    hand_in("first/" + student + "_100_", {10, 0, 0});
    hand_in("second/" + student + "_200_", {-1, 50, -1});
  }
  put_file(root / "first/d_4_100_code.pdf", "one");
  put_file(root / "second/d_4_200_code.pdf", "two");
  run("first");
  // These were made on the first download, though no run has read them before the second.
  decide(R"(students:
  a: [{step: 2, points: 5, reason: Nearly.}]
  b: [{step: 3, points: 5, reason: Nearly.}]
  d: [{score: 40, reason: From the PDF.}]
)");
  put_file(root / out / "replacements/c/2_fast.cu", answer(2, 10));
  run("second");
  EXPECT_TRUE(has(row("a_1")["review"], "'01_scale/2_fast is set to 5', but other files have"));
  EXPECT_EQ(score("b_2"), "65");
  EXPECT_TRUE(has(row("c_3")["review"], "2_fast.cu is from replacements/, but other files have"));
  EXPECT_EQ(score("d_4"), "40?");

  fs::remove_all(root / out / "replacements");
  run("", {"--accept", "a"});
  EXPECT_EQ(score("a_1"), "15");
  EXPECT_EQ(score("c_3"), "60");
  hand_in("third/a_1_300_", {-1, 10, -1});
  run("third");
  EXPECT_EQ(score("a_1"), "15?");
}

TEST_F(Attempts, OverridesAddUpAndStayInRange) {
  hand_in("in/Zoë/", {10, 50, 20});
  run("in");
  decide(
      "students:\n  ZOE\u0308:\n    - {score: 70, reason: By hand.}\n"
      "    - {add: -10, reason: Untidy.}\n");
  run();
  EXPECT_EQ(score("Zoë"), "60");
  decide("students:\n  Zoë:\n    - {score: 700, reason: By hand.}\n");
  EXPECT_TRUE(has(refusal(""),
                  "overrides.yaml:4: an override says 'the score is set to 700', but "
                  "the score is out of 80"));
}

TEST_F(Attempts, WrittenAnswersAreMarkedInASheet) {
  put_file(root / "course/labs/01_scale/README.md", "# Lab\n\n## Questions\n\n1. Why?\n2. How?\n");
  hand_in("first/ann_11_900_", {10, 50, 20});
  put_file(root / "first/ann_11_901_answers.md", "1. Because <b>.\n2. Quickly.\n");
  decide("written:\n  1: 10\n");
  run("first");
  EXPECT_EQ(score("ann_11"), "80?");
  EXPECT_TRUE(has(output("answers.html"), "Because &#60;b&#62;."));
  const auto mark_empty_rows = [&](const std::string& points) {
    const std::vector<CsvRow> table = read_table(output("marking.csv"), "marking.csv");
    std::string text;
    for (const CsvRow& line : table) {
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        const bool is_open = cell_text(table[0], i) == "points" && cell_text(line, i).empty();
        text += (i == 0 ? "" : ";") + csv_cell(is_open ? points : cell_text(line, i), ';');
      }
      text += "\r\n";
    }
    write_file(root / out / "marking.csv", text);
  };
  mark_empty_rows("3,5");
  run();
  EXPECT_EQ(score("ann_11"), "87");
  EXPECT_TRUE(has(output("feedback/ann_11.txt"), "Question 2: 3.5 points"));

  put_file(root / "second/ann_11_950_answers.md", "1. Because <b>.\n2. Slowly.\n");
  run("second");
  EXPECT_EQ(score("ann_11"), "80?");
  mark_empty_rows("7");
  EXPECT_TRUE(has(refusal(""), "add up to 10.5, out of 10"));
}

TEST_F(Attempts, EqualFilesAreFlaggedAndKeepTheirScores) {
  const std::string solution = read_file(root / "course/solutions/01_scale/3_host.cu");
  put_file(root / "in/a/3_host.cu", "// All my own work.\n" + solution);
  put_file(root / "in/b/3_host.cu", "#include <other>\n");
  run_gpulab(root, command("in", {}));
  EXPECT_EQ(
      output("copies.csv"),
      "set,step,student,published,short\n1,01_scale/3_host,a,solutions/01_scale/3_host.cu,no\n");
}

}  // namespace
}  // namespace gpulab::test
