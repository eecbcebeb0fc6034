// Whatever else goes wrong, what was learned is kept.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <filesystem>

#include "tests/support/paths.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

class LostWork : public ::testing::Test, protected Sandbox {
 protected:
  LostWork() { write("abc.yaml", "{topology: mann, script: [learn: ABC, recall: A]}"); }

  ProcessResult shell(const std::string& commands) const {
    return run_process("/bin/sh", {"-c", "PATH=$0:$PATH; " + commands, build_path("bin")},
                       {.folder = path()});
  }

  std::string recalled_from(const std::string& memory, const std::string& cue) const {
    return spelled(
        result("{topology: mann, script: [recall: " + cue + "]}", {"--load", memory})["recalls"][0]);
  }
};

TEST_F(LostWork, RunsThatShareAMemoryTakeTurns) {
  ASSERT_EQ(tapline({"run", "abc.yaml", "--save", "m"}).status, 0);
  write("slow.yaml", "{topology: mann, script: [{learn: JKL, presentations: 5000}]}");
  write("xyz.yaml", "{topology: mann, script: [learn: XYZ]}");
  write("123.yaml", "{topology: mann, script: [learn: 123]}");
  // The first run has loaded the memory, and is stuck on a full pipe until both others say that they wait.
  const ProcessResult ran = shell(R"(mkfifo out err1 err2
tapline run slow.yaml --load m --save m --explain >out &
exec 3<out; read -r line <&3
tapline run xyz.yaml --load m --save m >/dev/null 2>err1 &
tapline run 123.yaml --load m --save m >/dev/null 2>err2 &
head -qn1 err1 err2; cat <&3 >/dev/null; wait)");
  EXPECT_EQ(ran.out,
            "warning: waiting for another run to save m\nwarning: waiting for another run to save m\n");
  for (const auto& [cue, rest] : {std::pair{"A", "BC"}, {"J", "KL"}, {"X", "YZ"}, {"1", "23"}})
    EXPECT_EQ(recalled_from("m", cue), rest);
}

TEST_F(LostWork, AReadOnlyFileIsRefusedBeforeTheRun) {
  // Root may write anything, unless it gives up that power.
  const std::string as_user = ::geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-all " : "";
  for (const auto& [option, file] : {std::pair{"--save kept", "kept"},
                                     {"--report kept", "kept"},
                                     {"--vcd kept", "kept"},
                                     {"--frames out", "out/0.png"}}) {
    std::filesystem::remove(path(file));
    std::filesystem::permissions(write(file, "old"), std::filesystem::perms::owner_read);
    const ProcessResult ran = shell(as_user + "tapline run abc.yaml --explain " + option);
    EXPECT_TRUE(holds(ran.err, {fmt::format("cannot write {}: Permission denied", file)}));
    EXPECT_EQ(ran.out, "");
    EXPECT_EQ(read(file), "old");
  }
}

TEST_F(LostWork, TheRunFinishesAndSavesWhicheverOutputFails) {
  write("long.yaml", "{topology: mann, script: [{learn: ABC, presentations: 5000}]}");
  for (const auto& [rest, cause] : {std::pair{"--vcd /dev/full", "cannot write /dev/full"},
                                    {"--report /dev/full", "cannot write /dev/full"},
                                    {"--explain >/dev/full", "cannot write standard output"},
                                    {"--explain --json >/dev/full", "cannot write standard output"},
                                    {"--explain >&-", "cannot write standard output"}}) {
    const ProcessResult ran = shell(std::string{"rm -f m; tapline run long.yaml --save m "} + rest);
    EXPECT_EQ(ran.status, 3) << rest;
    EXPECT_TRUE(holds(ran.err, {cause}));
    EXPECT_EQ(recalled_from("m", "A"), "BC") << rest;
  }
  EXPECT_TRUE(holds(shell("rm m; tapline run long.yaml --save m --explain | head -1").err, {"Broken pipe"}));
  EXPECT_EQ(recalled_from("m", "A"), "BC");
}

TEST_F(LostWork, AWaveformPastItsLimitCostsOnlyItself) {
  // Training takes billions of cycles in one wait, and a traced clock has an edge for each.
  const ProcessResult ran =
      run("{topology: backprop, set: {net.lanes: 1, networks: 1}, script: [learn: ABCD, recall: A]}",
          {"--json", "--save", "m", "--vcd", "w.vcd", "--trace", "clk"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_TRUE(holds(ran.err, {"w.vcd would pass 1 GiB"}));
  EXPECT_EQ(spelled(nlohmann::json::parse(ran.out)["recalls"][0]), "BCD");
  EXPECT_EQ(shell("ls").out, "abc.yaml\nconfig.yaml\nm\n");
}

TEST_F(LostWork, AClosedStreamNeverLeadsIntoAFile) {
  ASSERT_EQ(tapline({"run", "abc.yaml", "--vcd", "w.vcd", "--save", "m"}).status, 0);
  const std::string waveform = read("w.vcd");
  EXPECT_EQ(shell("tapline run abc.yaml --explain --vcd w.vcd >&-").status, 3);
  EXPECT_EQ(read("w.vcd"), waveform);
  EXPECT_EQ(shell("tapline run abc.yaml --load m --save m --set typo=1 2>&-").status, 2);
  EXPECT_EQ(recalled_from("m", "A"), "BC");
}

TEST_F(LostWork, ADanglingLinkIsWrittenThrough) {
  ASSERT_EQ(shell("mkdir sub; ln -s ../target sub/hop; ln -s sub/hop m; ln -s pictures out; ln -s loop loop")
                .status,
            0);
  EXPECT_TRUE(
      holds(tapline({"run", "abc.yaml", "--save", "m", "--report", "target"}).err, {"would both write"}));
  EXPECT_EQ(tapline({"run", "abc.yaml", "--save", "m", "--frames", "out"}).status, 0);
  EXPECT_TRUE(std::filesystem::is_symlink(path("m")));
  EXPECT_EQ(recalled_from("target", "A"), "BC");
  EXPECT_TRUE(has("pictures/1.png"));
  EXPECT_EQ(tapline({"run", "abc.yaml", "--save", "loop"}).status, 3);
  EXPECT_TRUE(std::filesystem::is_symlink(path("loop")));
}

TEST_F(LostWork, AFolderOfFramesIsNeverRefusedAfterTheRun) {
  const auto frames_of = [&](const std::string& recall) {
    return run("{topology: mann, script: [learn: ABCDEF, " + recall + "]}", {"--explain", "--frames", "out"});
  };
  ASSERT_EQ(frames_of("recall: A").status, 0);
  EXPECT_EQ(frames_of("recall: A").status, 0);
  const ProcessResult fewer = frames_of("{recall: A, steps: 2}");
  EXPECT_EQ(fewer.status, 2);
  EXPECT_EQ(fewer.out, "");
  EXPECT_TRUE(has("out/4.png"));
  // Only the run itself shows that this recall is shorter.
  EXPECT_EQ(frames_of("recall: D").status, 0);
  EXPECT_EQ(shell("ls out").out, "0.png\n1.png\n");
}

TEST_F(LostWork, PlacesThatCouldNotBeLoadedAreRefusedByCheck) {
  for (const std::string kind : {"place_tracker", "place_comparator"}) {
    write("c.yaml", R"(
script: [learn: ABC]
topology:
  connections: [cs -> line.in, line.out -> far.in, line.out -> a.cs, far.out -> b.cs, us -> a.us, far.out -> b.us,
                a.out -> vote.in, b.out -> vote.in, vote.out -> answer]
  modules:
    line: {kind: delay_line}
    far: {kind: delay_line}
    a: {kind: mcpn, places: true}
    b: {kind: mcpn, places: true}
    vote: {kind: )" + kind +
                        "}");
    const ProcessResult checked = tapline({"check", "c.yaml"});
    EXPECT_EQ(checked.status, 2);
    EXPECT_TRUE(holds(checked.err, {"must learn in step", "far.out"}));
  }
}

}  // namespace
}  // namespace tapline::testing
