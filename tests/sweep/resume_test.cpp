#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "sim/sweep/store/folder.hpp"
#include "tests/support/paths.hpp"
#include "tests/sweep/sweep_support.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

/// A value of `script.1.presentations` that keeps a point of `base.yaml` busy for minutes.
constexpr const char* for_minutes = "10000000";
constexpr const char* noisy_grid = "vary: {networks: 1..4, noise: [0, 0.25], seed: 1..5}\n";

/// A running sweep that has stored two quick points, and is busy with two that do not end.
class StuckSweep : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(eventually([&] { return box.records() == 2 && sweep.children().size() == 2; }));
  }

  void describe_with(const std::string& presentations) const {
    box.describe("vary: {script.1.presentations: [1, " + presentations + "], seed: 1..2}");
  }

  Background start() const {
    describe_with(for_minutes);
    return box.start_sweep({"--jobs", "2"});
  }

  SweepBox box;
  Background sweep = start();
};

void expect_results_of_a_whole_run(const SweepBox& box) {
  ASSERT_EQ(box.sweep({}, "whole").status, 0);
  EXPECT_EQ(box.read("out/results.csv"), box.read("whole/results.csv"));
}

TEST(SweepResume, ResultsDoNotDependOnTheJobs) {
  const SweepBox box;
  box.describe(noisy_grid);
  ASSERT_EQ(box.sweep({"--jobs", "1"}, "one").status, 0);
  ASSERT_EQ(box.sweep({"--jobs", "2"}, "two").status, 0);
  ASSERT_EQ(box.sweep({"--jobs", "50"}, "a/b/many").status, 0);
  for (const std::string name : sweeps::result_files) {
    EXPECT_EQ(box.read("one/" + name), box.read("two/" + name));
    EXPECT_EQ(box.read("one/" + name), box.read("a/b/many/" + name));
  }
}

TEST_F(StuckSweep, AfterAKillOnlyTheMissingPointsRun) {
  ::kill(sweep.pid(), SIGKILL);
  ASSERT_EQ(sweep.wait(), 128 + SIGKILL);
  describe_with("2");
  EXPECT_THAT(box.sweep().err, HasSubstr("2 done already"));
  EXPECT_EQ(box.records(), 4U);
  expect_results_of_a_whole_run(box);
}

TEST_F(StuckSweep, AKillLeavesNoPointRunning) {
  // Orphans become our children, so we can see how they end.
  ASSERT_EQ(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  const std::vector<pid_t> points = sweep.children();
  ::kill(sweep.pid(), SIGKILL);
  sweep.wait();
  for (const pid_t point : points) {
    const bool ended = eventually([&] { return ::waitpid(point, nullptr, WNOHANG) == point; });
    EXPECT_TRUE(ended);
    if (!ended) ::kill(point, SIGKILL);
  }
}

TEST_F(StuckSweep, CtrlCWritesWhatThereIsAndASecondSweepMustWait) {
  const ProcessResult second = box.sweep();
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("another sweep is running"));
  ::kill(-sweep.pid(), SIGINT);
  EXPECT_EQ(sweep.wait(), 128 + SIGINT);
  EXPECT_EQ(column_of(box.results(), "status"), (Texts{"ok", "ok", "pending", "pending"}));
  EXPECT_EQ(box.sweep({"--collect"}).status, 1);
}

TEST_F(StuckSweep, CrashesAndTimeoutsAreRowsAndAreTriedAgain) {
  for (const pid_t point : sweep.children()) ::kill(point, SIGKILL);
  EXPECT_EQ(sweep.wait(), 1);
  EXPECT_EQ(column_of(box.results(), "status"), (Texts{"ok", "ok", "crashed", "crashed"}));
  EXPECT_EQ(box.results()[2].at("cycles"), "");
  EXPECT_THAT(box.read("sweep.log"), HasSubstr("crashed: signal 9"));
  EXPECT_EQ(column_of(csv_rows(box.read("out/means.csv")), "seeds_ok"), (Texts{"2", "0"}));

  EXPECT_EQ(box.sweep({"--time-limit", "50ms"}).status, 1);
  EXPECT_EQ(column_of(box.results(), "status"), (Texts{"ok", "ok", "timeout", "timeout"}));
  EXPECT_EQ(box.records(), 6U);
}

TEST(SweepResume, AFailedWriteLosesNothingThatWasStored) {
  const SweepBox box;
  box.describe(noisy_grid);
  // In blocks of 512 bytes: room for the plan and some of the journal, and then for all but the report.
  for (const std::string blocks : {"16", "200"}) {
    const ProcessResult ran = box.shell("ulimit -f " + blocks + "; tapline sweep sweep.yaml -o out");
    EXPECT_EQ(ran.status, 3);
    EXPECT_THAT(ran.err,
                HasSubstr(blocks == "16" ? "cannot write out/sweep-store/" : "cannot write out/report.html"));
    EXPECT_GT(box.records(), 5U);
  }
  EXPECT_THAT(box.sweep().err, HasSubstr("40 done already"));
  EXPECT_EQ(box.records(), 40U);
  expect_results_of_a_whole_run(box);
}

TEST(SweepResume, ADamagedRecordIsRunAgain) {
  const SweepBox box;
  const auto before = box.rows_of("vary: {networks: 1..3}");
  const std::string journal = sweeps::files_ending(box.path("out/sweep-store/"), ".journal").at(0);
  std::string bytes = read_file(journal);
  bytes.replace(bytes.find("\"cycles\":") + 9, 0, "9");
  box.write(journal, bytes);
  EXPECT_THAT(box.sweep().err, HasSubstr("2 done already"));
  EXPECT_EQ(box.results(), before);
}

TEST(SweepResume, AChangeMakesItsOwnPointsStale) {
  const SweepBox box;
  box.write("a.txt", "ABCD");
  box.write("b.txt", "ABAC");
  box.write("energy.yaml", "add: 1");
  const std::string vary = "vary: {script.1.learn: [{text_file: a.txt}, {text_file: b.txt}], seed: 1..";
  box.write("base.yaml", box.read("base.yaml") + "energy: energy.yaml\n");
  box.describe(vary + "2}");
  const auto expect_to_run = [&](const std::string& count) {
    const ProcessResult ran = box.sweep();
    EXPECT_EQ(ran.status, 0) << ran.out;
    EXPECT_THAT(ran.err, HasSubstr(", " + count + " to run"));
  };
  expect_to_run("4");
  box.write("base.yaml", "# Only a comment.\n" + box.read("base.yaml"));
  expect_to_run("0");
  box.describe(vary + "3}\naccuracy: 0.5");
  expect_to_run("2");
  box.write("b.txt", "ABACAD");
  expect_to_run("3");
  EXPECT_EQ(box.results().back().at("trials"), "6");
  box.write("a.txt", "ABCDE");
  expect_to_run("3");
  box.write("energy.yaml", "add: 2");
  expect_to_run("6");
  box.write("base.yaml", box.read("base.yaml") + "clock: 2 ns\n");
  expect_to_run("6");
  const ProcessResult rebuilt =
      box.shell("cp \"$(command -v tapline)\" other && echo >>other && ./other sweep sweep.yaml -o out");
  EXPECT_THAT(rebuilt.err, HasSubstr(", 6 to run"));
}

TEST(SweepResume, AFileThatChangesMidwayIsNotPassedOffAsTheOld) {
  const SweepBox box;
  box.describe(std::string{"vary: {script.1.presentations: ["} + for_minutes + ", 1]}");
  Background sweep = box.start_sweep({"--jobs", "1"});
  ASSERT_TRUE(eventually([&] { return sweep.children().size() == 1; }));
  const pid_t first = sweep.children().at(0);
  ::kill(first, SIGSTOP);
  box.write("base.yaml", box.read("base.yaml") + "clock: 2 ns\n");
  ::kill(first, SIGKILL);
  EXPECT_EQ(sweep.wait(), 1);
  EXPECT_EQ(box.results().at(1).at("status"), "stale");
}

TEST(SweepFolder, LeavesOtherFilesAlone) {
  const SweepBox box;
  box.describe("vary: {networks: 1..2}");
  box.write("out/report.html", "mine");
  box.write("out/notes.12345678.partial", "mine");
  EXPECT_EQ(box.sweep().status, 2);
  EXPECT_EQ(box.read("out/report.html"), "mine");
  EXPECT_FALSE(box.has("out/sweep-store"));

  box.shell("mv out/report.html out/old.html");
  box.write("out/results.csv.12345678.partial", "left by a kill");
  EXPECT_EQ(box.sweep().status, 0);
  EXPECT_EQ(
      box.shell("LC_ALL=C ls out").out,
      "means.csv\nnotes.12345678.partial\nold.html\nreport.html\nresults.csv\nresults.json\nsweep-store\n");
  EXPECT_EQ(box.sweep({}, "base.yaml").status, 2);
}

TEST(SweepFolder, OfFormatOneStillOpens) {
  const SweepBox box;
  ASSERT_EQ(run_process("/bin/cp", {"-r", source_path("tests/sweep/format-1"), box.path("out")}).status, 0);
  const std::vector<CsvRow> then = box.results();
  box.shell("rm out/results.csv");
  EXPECT_EQ(box.tapline({"sweep", "-o", "out", "--collect"}).status, 1);
  const std::vector<CsvRow> now = box.results();
  EXPECT_EQ(column_of(now, "status"),
            (Texts{"ok", "ok", "timeout", "timeout", "ok", "ok", "timeout", "timeout"}));
  for (const auto& [heading, cell] : then.at(0)) EXPECT_EQ(column_of(now, heading), column_of(then, heading));
}

TEST(SweepFolder, OfALaterFormatIsRefused) {
  const SweepBox box;
  box.describe("vary: {networks: 1}");
  const std::string plan = content_hash(R"({"format":2})") + " {\"format\":2}\n";
  box.write("out/sweep-store/plan", plan);
  const ProcessResult ran = box.sweep();
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("use a newer tapline"));
  EXPECT_EQ(box.read("out/sweep-store/plan"), plan);
}

}  // namespace
}  // namespace tapline::testing
