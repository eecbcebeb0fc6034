#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "sim/io/signals.hpp"
#include "sim/sweep/store/folder.hpp"
#include "tests/support/paths.hpp"
#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Shell scripts stand in for Slurm's commands, to fail as a real controller does only under load.
class MockSlurm : public ::testing::Test, public SweepBox {
 protected:
  static constexpr const char* times_out = "echo 'error: Socket timed out on send/recv operation' >&2; ";

  MockSlurm() {
    describe("vary: {networks: 1..4}");
    mock("scontrol", "echo 'MaxArraySize = 1001'");
    mock("sbatch", "accept \"$@\"; echo 77");
    mock("squeue", "list");
  }

  /// The body may use `accept`, which queues job 77, `list`, `finish`, which runs it, and `$calls`.
  void mock(const std::string& command, const std::string& body) const {
    const std::string script = write("bin/" + command, R"sh(#!/bin/sh
accept() { for word; do case $word in --job-name=*) name=${word#*=};; esac; done; echo "77 $name $word" >queue; }
list() { [ ! -f queue ] || cat queue; }
finish() { for task in 0 1 2 3; do SLURM_ARRAY_TASK_ID=$task sh out/sweep-store/*.sh; done; rm queue; }
log=${0##*/}.calls; echo "$*" >>"$log"; calls=$(wc -l <"$log")
)sh" + body + "\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  }

  static std::string command(const std::string& options) {
    return "env PATH=\"bin:$PATH\" tapline sweep sweep.yaml -o out --slurm " + options;
  }
  ProcessResult on_slurm(const std::string& options = "", const std::string& variables = "") const {
    return shell(variables + " " + command(options));
  }
  Background start_on_slurm() const {
    return {{"/bin/sh", "-c", "PATH=$0:$PATH; exec " + command(""), build_path("bin")}, path(), path("log")};
  }
  bool comes_to_say(const std::string& text) const {
    return eventually([&] { return has("log") && read("log").find(text) != std::string::npos; });
  }
  Texts stored(const char* ending) const { return sweeps::files_ending(path("out/sweep-store/"), ending); }
  std::ptrdiff_t submissions() const { return std::ranges::count(read("sbatch.calls"), '\n'); }
};

TEST_F(MockSlurm, AQueueThatTimesOutIsAskedAgain) {
  mock("squeue", std::string{"case $calls in 1) "} + times_out + ";; 2) list; finish;; esac");
  const ProcessResult ran = on_slurm();
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("still waiting"));
  EXPECT_EQ(records(), 4U);
}

TEST_F(MockSlurm, AComplaintAboutItsSettingsIsNoTimeOut) {
  mock("squeue", "echo 'squeue: error: Ignoring obsolete FastSchedule=1 option' >&2; finish");
  EXPECT_EQ(on_slurm().status, 0);
}

TEST_F(MockSlurm, ARerunWithoutAnAnswerNeitherDeletesNorSubmits) {
  ASSERT_EQ(on_slurm("--no-wait").status, 0);
  mock("squeue", times_out);
  Background rerun = start_on_slurm();
  ASSERT_TRUE(comes_to_say("asking Slurm again"));
  ::kill(rerun.pid(), SIGTERM);
  EXPECT_EQ(rerun.wait(), 128 + SIGTERM);
  EXPECT_EQ(stored(".plan").size(), 1U);
  mock("squeue", "list");
  EXPECT_THAT(on_slurm("--no-wait").err, HasSubstr("job 77 is still queued, with 4 points"));
  EXPECT_EQ(submissions(), 1);
}

TEST_F(MockSlurm, AnotherControllerIsNotAskedAboutAJob) {
  ::setenv("SLURM_CONF", "first.conf", 1);
  ASSERT_EQ(on_slurm("--no-wait").status, 0);
  ::setenv("SLURM_CONF", "second.conf", 1);
  mock("squeue", "true");
  const ProcessResult rerun = on_slurm("--no-wait");
  EXPECT_EQ(rerun.status, 2);
  EXPECT_THAT(rerun.err, HasSubstr("submitted with 'SLURM_CONF=first.conf'"));
  EXPECT_EQ(stored(".plan").size(), 1U);
  EXPECT_EQ(submissions(), 1);
}

TEST_F(MockSlurm, AJobThatSbatchGaveUpOnIsFoundEvenIfItShowsLate) {
  mock("sbatch", std::string{"accept \"$@\"; "} + times_out + "exit 1");
  mock("squeue", "case $calls in 2) list; finish;; esac");
  const ProcessResult ran = on_slurm();
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("submitted Slurm job 77"));
  EXPECT_EQ(submissions(), 1);
}

TEST_F(MockSlurm, ARefusalIsBelievedOnlyIfTheQueueAgrees) {
  mock("sbatch", "echo 'over quota' >&2; exit 1");
  const ProcessResult refused = on_slurm();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("over quota"));
  EXPECT_EQ(stored(".plan"), Texts{});
  mock("sbatch", "accept \"$@\"; echo 'the wrapper broke' >&2; exit 1");
  EXPECT_THAT(on_slurm("--no-wait").err, HasSubstr("submitted Slurm job 77"));
}

TEST_F(MockSlurm, CtrlCStopsSbatchAndTheRerunFindsItsJob) {
  mock("sbatch", "accept \"$@\"; echo 'sleeping and retrying' >&2; exec sleep 120");
  Background first = start_on_slurm();
  ASSERT_TRUE(comes_to_say("sleeping and retrying"));
  ::kill(-first.pid(), SIGINT);
  EXPECT_EQ(first.wait(), 128 + SIGINT);
  EXPECT_TRUE(has("out/results.csv"));
  EXPECT_THAT(on_slurm("--no-wait").err, HasSubstr("job 77 is still queued"));
  EXPECT_EQ(submissions(), 1);
}

TEST_F(MockSlurm, AJobThatNeverShowsIsSubmittedAnewAndKeepsItsPlan) {
  mock("sbatch", "exec sleep 120");
  Background first = start_on_slurm();
  ASSERT_TRUE(eventually([&] { return has("sbatch.calls"); }));
  ::kill(first.pid(), SIGTERM);
  EXPECT_EQ(first.wait(), 128 + SIGTERM);
  std::filesystem::last_write_time(stored(".job").at(0),
                                   std::chrono::file_clock::now() - std::chrono::minutes{1});
  mock("sbatch", "accept \"$@\"; echo 77");
  EXPECT_THAT(on_slurm("--no-wait").err, HasSubstr("submitted Slurm job 77"));
  EXPECT_EQ(stored(".job").size(), 1U);
  EXPECT_EQ(stored(".plan").size(), 2U);
}

TEST_F(MockSlurm, TheLimitTheQueueAndTheHintAreThoseOfTheJobsCluster) {
  mock("scontrol", "case $1 in *=other) n=2;; *=big) n=3;; *) n=1001;; esac; echo \"MaxArraySize = $n\"");
  mock("squeue",
       "case $* in *--clusters=*other*) printf 'CLUSTER: other\\nARRAY_JOB_ID NAME\\n'; list;; esac");
  const std::vector<std::array<const char*, 3>> ways{
      {"--sbatch=--clusters=other", "", "echo '77;other'"},
      {"--sbatch='-M big,other'", "", "echo '77;other'"},
      {"--sbatch=-Mother", "SLURM_CLUSTERS=big", "echo '77;other'"},
      {"", "SBATCH_CLUSTERS=other,big", "true"}};
  for (const auto& [option, variable, print_id] : ways) {
    shell("rm -rf out queue");
    mock("sbatch", std::string{"accept \"$@\"; "} + print_id);
    const std::string said = on_slurm(std::string{"--no-wait "} + option, variable).err;
    EXPECT_THAT(said, HasSubstr("4 points in 2 tasks"));
    EXPECT_THAT(said, HasSubstr("`scancel --clusters=other 77`"));
    EXPECT_THAT(on_slurm("--no-wait").err, HasSubstr("job 77 is still queued"));
  }
}

TEST_F(MockSlurm, TheJobInheritsAllButWhatWouldMisleadIt) {
  mock("sbatch", "env >inherited; echo 77");
  const Texts kept{"SBATCH_ACCOUNT=lab", "SBATCH_WAIT_ALL_NODES=1", "SLURM_CONF=site.conf", "MODULEPATH=/m"};
  const Texts hidden{"SBATCH_WAIT=1", "SBATCH_ARRAY_INX=5", "SLURM_ARRAY_TASK_ID=3",
                     "SLURM_CPUS_PER_TASK=64"};
  std::string variables;
  for (const Texts& some : {kept, hidden}) {
    for (const std::string& variable : some) variables += variable + " ";
  }
  ASSERT_EQ(on_slurm("--no-wait", variables).status, 0);
  for (const std::string& variable : kept) EXPECT_THAT(read("inherited"), HasSubstr(variable));
  for (const std::string& variable : hidden) EXPECT_THAT(read("inherited"), Not(HasSubstr(variable)));
}

TEST(ChildProcess, HasNoSignalBlocked) {
  const StopSignals held;
  EXPECT_THAT(run_process("/bin/cat", {"/proc/self/status"}).out, HasSubstr("SigBlk:\t0000000000000000"));
}

}  // namespace
}  // namespace tapline::testing
