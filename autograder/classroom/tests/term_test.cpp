// Due dates, late work and the table of a term.
#include <random>

#include "autograder/classroom/tests/marked_class.hpp"

namespace gpulab::test {
namespace {

std::string read_as(const std::string& text, const std::string& time_zone = "") {
  const std::optional<ClockTime> time = parse_time(text, time_zone);
  return time ? time_text(*time) : "nothing";
}

TEST(ClockTimes, AreReadAsLmssAndPeopleWriteThem) {
  for (const char* const text :
       {"2027-02-01 23:05", "2027-2-1 23:05:59", "2027-02-01T23:05:00.123", "2027-02-01 11:05 pm",
        "Monday, 1 February 2027, 11:05 PM", "Monday, February 1, 2027, 11:05\u202FPM"}) {
    EXPECT_EQ(read_as(text), "2027-02-01 23:05") << text;
  }
  for (const char* const text : {"01/02/2027 23:05", "01-02-27 23:05", "2027-02-30 10:00", "-", "",
                                 "2027-02-01", "2027-02-01 23:05 or so", "2027-02-01 25:00"}) {
    EXPECT_EQ(read_as(text), "nothing") << text;
  }
  EXPECT_EQ(read_as("2027-02-01 23:05:00 -0800", "UTC"), "2027-02-02 07:05");
  EXPECT_TRUE(has(error_of([] { read_as("2027-02-01T23:05:00Z"); }), "needs a time_zone"));
  if (!is_time_zone("Europe/Berlin")) GTEST_SKIP() << "there is no time zone database";
  EXPECT_EQ(read_as("2027-02-01T23:05:00Z", "Europe/Berlin"), "2027-02-02 00:05");
  EXPECT_EQ(read_as("2027-07-01T23:05:00+01:00", "Europe/Berlin"), "2027-07-02 00:05");
}

TEST(ClockTimes, ALaterTimeNeverCostsLessAndNoneCostsMoreThanTheScore) {
  std::mt19937 random(1);
  const ClockTime due = *parse_due_date("2027-02-01", "");
  for (int round = 0; round < 2000; ++round) {
    LatePolicy policy{.grace_minutes = static_cast<int>(random() % 60)};
    if (round % 3 == 0) policy.points_per_day = static_cast<double>(random() % 40);
    if (round % 3 == 1) policy.percent_per_day = static_cast<double>(random() % 40);
    if (round % 3 == 2) policy.percent_by_day = {10, 25, 100};
    const ClockTime time = due + std::chrono::minutes(static_cast<int>(random() % 9000) - 1000);
    ASSERT_EQ(parse_time(time_text(time), ""), time);
    const int days = policy.days_late(time, due);
    const ClockTime last =
        due + std::chrono::minutes(policy.grace_minutes) + std::chrono::days(days);
    EXPECT_TRUE(time <= last && (days == 0 || time > last - std::chrono::days(1)));
    const auto score = static_cast<double>(random() % 100);
    EXPECT_LE(policy.penalty(score, days), policy.penalty(score, days + 1));
    EXPECT_LE(policy.penalty(score, days + 1), score);
  }
}

using Deadlines = MarkedClass;

const std::string due_dates = "due:\n  1: 2027-02-01\n";

TEST_F(Deadlines, LateWorkCostsWhatThePolicySays) {
  add_to_course(due_dates + "late:\n  percent_by_day: [10, 50]\n  grace_minutes: 5\n");
  for (const std::string student : {"a", "b", "c", "d", "e", "f"}) {
    hand_in("in/" + student + '/', {10, 50, 20});
  }
  run("in");
  EXPECT_EQ(row("a")["late"], "unknown");
  EXPECT_EQ(score("a"), "80?");
  write_file(
      root / "times.csv",
      "\xEF\xBB\xBFLogin;Submitted at\r\nA;2027-02-02 00:04\r\nb;2027-02-02 00:05\r\n"
      "c;2027-02-03 12:00\r\nd;2027-02-03 12:00\r\ne;2027-02-09 12:00\r\nz;2027-02-01 12:00\r\n");
  decide(
      "students:\n  d: [{extension: 1, reason: Ill.}]\n  f: [{days_late: 1, reason: By email.}]\n");
  EXPECT_TRUE(has(run("", {"--times", "times.csv"}), "times.csv:7 fits no single submission"));
  for (const auto& [student, expected] :
       Edits{{"a", "80"}, {"b", "72"}, {"c", "40"}, {"d", "72"}, {"e", "40?"}, {"f", "72"}}) {
    EXPECT_EQ(score(student), expected) << student;
  }
  EXPECT_TRUE(has(output("feedback/c.txt"), "days late: 2; slip days used: 0; penalty: 40 points"));

  // The stored time is the first attempt's, and says nothing about the second.
  hand_in("more/a/", {10, 50, 19});
  hand_in("more/b/", {10, 50, 20});
  run("more");
  EXPECT_TRUE(has(row("a")["review"], "its time is unknown"));
  EXPECT_EQ(score("b"), "72");
  write_file(root / "times.csv", "login,time\na,1/2/2027\n");
  EXPECT_TRUE(has(refusal("", {"--times", "times.csv"}), "times.csv:2: '1/2/2027' is not a time"));
  run();
}

TEST_F(Deadlines, TimesComeFromTheLms) {
  add_to_course(due_dates + "late:\n  points_per_day: 5\nattempts: best\n");
  const auto export_with = [&](const std::string& day) {
    write_file(root / "book.csv",
               "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
               "Participant 7,Ann Doe,Submitted for grading,,80,\"" +
                   day + " 2027, 9:00 AM\"\n");
  };
  hand_in("first/Ann Doe_7_assignsubmission_file/", {10, 50, 10});
  hand_in("first/bob_11_900_", {10, 50, 20});
  hand_in("first/cy_LATE_12_901_", {10, 50, 20});
  export_with("Monday, 1 February");
  run("first", {"--gradebook", "book.csv"});
  EXPECT_EQ(score("bob_11"), "80");
  EXPECT_TRUE(has(row("cy_12")["review"], "it is late, but its time is unknown"));

  export_with("Thursday, 4 February");
  EXPECT_TRUE(has(run("", {"--gradebook", "book.csv"}), "Moodle has a submission of 2027-02-04"));
  hand_in("second/Ann Doe_7_assignsubmission_file/", {10, 50, 20});
  run("second");
  EXPECT_EQ(score("Ann Doe_7"), "70");  // The second would be 80 - 15.
  EXPECT_EQ(row("Ann Doe_7")["late"], "no");
}

TEST_F(Deadlines, ALateFixThatRaisesTheScoreIsNoFall) {
  add_to_course(due_dates + "late:\n  percent_per_day: 10\n");
  hand_in("first/ann_11_900_", {10, 0, 20});
  hand_in("first/bob_12_901_", {10, 50, 20});
  hand_in("second/ann_LATE_11_950_", {-1, 50, -1});
  run("first");
  run("second");
  write_file(root / "times.csv", "id,time\n11,2027-02-02 12:00\n12,2027-02-02 12:00\n");
  run("", {"--times", "times.csv"});
  EXPECT_EQ(score("ann_11"), "72");
  // Perhaps he has an extension in Canvas.
  EXPECT_TRUE(has(row("bob_12")["review"], "the LMS does not call it late"));
  decide("students:\n  bob: [{extension: 2026-02-05, reason: Ill.}]\n");
  EXPECT_TRUE(has(refusal(""), "this is before the due date"));
}

TEST_F(Deadlines, SlipDaysAreSpentOverATerm) {
  add_second_lab();
  add_to_course(due_dates +
                "  2: 2027-03-01 17:00\nlate:\n  percent_per_day: 10\n  slip_days: 3\n");
  write_file(root / "roster.csv",
             "Name,Email\nAnn Doe,ann@example.org\n=Bob Roe,bob@example.org\n");
  hand_in("one/ann/", {10, 50, 20});
  EXPECT_TRUE(has(refusal("one"), "name its folder with --term"));
  write_file(root / "times.csv", "email,time\nann@example.org,2027-02-03 12:00\n");
  run("one", {"--term", "spring", "--roster", "roster.csv", "--times", "times.csv"});
  EXPECT_EQ(score("ann"), "80");

  out = "copy";
  EXPECT_TRUE(has(refusal("one", {"--term", "spring"}), "has its grades for 01_scale in out"));
  out = "second";
  lab = "02_other";
  hand_in("two/Ann Doe_70_assignsubmission_file/", {10, 50, 20});
  hand_in("two/Bob Roe_71_assignsubmission_file/", {10, 0, 0});
  write_file(root / "times.csv", "name,time\nAnn Doe,2027-03-04 12:00\nBob Roe,2027-03-04 12:00\n");
  run("two", {"--term", "spring", "--times", "times.csv"});
  EXPECT_EQ(read_file(root / "spring/term.csv"),
            "student,id,01_scale,02_other,total,max_total,slip_days,review\n"
            "'=Bob Roe,bob@example.org,,10,10,160,3,01_scale has no submission\n"
            "Ann Doe,ann@example.org,80,64,144,160,3,\n");

  out = "out";
  decide("students:\n  ann: [{days_late: 3, reason: Corrected.}]\n");
  EXPECT_TRUE(has(run(), "The slip days left have changed: run gpulab class --out second"));
  EXPECT_TRUE(has(read_file(root / "spring/term.csv"), ",80,,80,160,4,02_other must be run again"));
  out = "second";
  run();
  EXPECT_EQ(score("Ann Doe_70"), "56?");
}

TEST_F(Deadlines, AMistakeInThePolicyIsNamed) {
  hand_in("in/a/", {10, 0, 0});
  const std::string good = read_file(root / "course/course.yaml");
  for (const auto& [text, error] :
       Edits{{"attempts: first\n", "attempts must be latest or best"},
             {"due:\n  9: 2027-02-01\n", "there is no lab '9'"},
             {"due:\n  1: 1.2.2027\n", "is not a date like"},
             {"time_zone: Berlin\n", "no such time zone"},
             {"late:\n  slip_days: 2\n", "late needs exactly one of"},
             {"late:\n  percent_by_day: [20, 10]\n", "must be from 20 to 100"}}) {
    write_file(root / "course/course.yaml", good + text);
    EXPECT_TRUE(has(refusal("in"), error));
  }
}

}  // namespace
}  // namespace gpulab::test
