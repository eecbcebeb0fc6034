#include "sim/memory/memory.hpp"

#include <nlohmann/json.hpp>

#include "modules/core/random.hpp"
#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/frame_writer.hpp"
#include "tests/patterns/loaded.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

/// The answers of every entry, in order of kind. Cycles are left out, since pixel widths may differ.
json answers_of(const std::vector<json>& results) {
  json answers;
  for (const char* kind : {"recalls", "predictions", "classifications", "lists", "evaluations"}) {
    for (const json& result : results) {
      for (json entry : result.value(kind, json::array())) {
        for (const char* key : {"entry", "line", "cycles"}) entry.erase(key);
        answers[kind].push_back(entry);
      }
    }
  }
  return answers;
}

/// Runs the parts one by one through a memory, and all at once.
void expect_same_as_unbroken(const std::string& head, const std::vector<std::string>& parts) {
  const Sandbox box;
  std::string whole = head + "\nscript:\n";
  for (const std::string name : {"A", "B", "C", "D", "E", "F", "G", "H", "J", "K", "L", "M", "N"}) {
    Random random{static_cast<std::uint64_t>(name[0])};
    std::vector<std::uint8_t> pixels(64);
    for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(random.below(256));
    box.write("grey/" + name + ".png", encode_png(pixels, {8, 8}));
  }
  std::string frames;  // Blends have no names, so the results alone would not show them to differ.
  std::vector<json> results;
  for (const std::string& part : parts) {
    std::vector<std::string> arguments{"--save", "m", "--frames", "out.csv"};
    if (!results.empty()) arguments.insert(arguments.end(), {"--load", "m"});
    results.push_back(box.result(std::string{head}.append("\nscript:\n").append(part), arguments));
    frames += box.read("out.csv");
    whole += part;
  }
  const json expected = answers_of({box.result(whole, {"--frames", "out.csv"})});
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(answers_of(results), expected) << head;
  EXPECT_EQ(frames, box.read("out.csv")) << head;
}

std::vector<std::string> topology_names() {
  std::vector<std::string> names;
  for (const Resource& file : shipped_topologies()) names.push_back(stem_of(file.name));
  // These learn only labels, and have tests of their own.
  std::erase(names, "tally");
  std::erase(names, "listener");
  return names;
}

class EachTopology : public ::testing::TestWithParam<std::string> {};

TEST_P(EachTopology, LoadingAndGoingOnEqualsAnUnbrokenRun) {
  const auto connects = [&](const std::string& terminal) {
    return read_file(source_path("topologies/library/" + GetParam() + ".yaml")).find("-> " + terminal) !=
           std::string::npos;
  };
  std::string questions;
  if (connects("out"))
    questions += "- {recall: ABC, noise: 0.1}\n- {recall: JKL, noise: 0.03}\n- {recall: H}\n";
  if (connects("answer")) questions += "- {predict: BCDEJKLJM, noise: 0.15}\n";
  if (connects("sets")) questions += "- {list: J, noise: 0.05}\n- {list: A}\n";
  for (const std::string& patterns :
       {std::string{"{file: grey}"}, std::string{"{random: {size: 64, active: 24}}"},
        std::string{"{font: "} + wenquanyi_font + "}"}) {
    expect_same_as_unbroken("topology: " + GetParam() + "\npatterns: " + patterns,
                            {"- {learn: ABCDEFGH, cyclic: true}\n" + questions,
                             "- {learn: JKLJMN, noise: 0.02, presentations: 2}\n" + questions, questions});
  }
}

INSTANTIATE_TEST_SUITE_P(Memories, EachTopology, ::testing::ValuesIn(topology_names()),
                         [](const auto& each) { return each.param; });

TEST(Memories, RunningMeansAndLabelsGoOn) {
  const std::string noisy = "- {learn: ABCDE, noise: 0.05, presentations: 3}\n";
  expect_same_as_unbroken("topology: mann\nset: {net.vigilance: 0.6, net.us_vigilance: 0.6}",
                          {noisy, noisy + "- {recall: AB, noise: 0.1}\n"});
  expect_same_as_unbroken("topology: classifier",
                          {"- {learn: ABCD, label: first}\n", "- {learn: EFGH, label: second}\n",
                           "- {classify: FG}\n- {classify: BC}\n"});
}

TEST(Memories, ATallyGoesOnAndFitsAllThatItHasLearned) {
  const std::string questions = "- {classify: FG, noise: 0.2}\n- {predict: BCDEFGH, noise: 0.1}\n";
  expect_same_as_unbroken("topology: tally\nset: {net.groups: 2}",
                          {"- {learn: ABCD, label: first}\n- {learn: DCBA, label: third}\n" + questions,
                           "- {learn: EFGH, label: second, noise: 0.1}\n" + questions, questions});
}

TEST(Memories, RandomCodesThatWereRedrawnOrHaveAnotherSeedKeepTheirNames) {
  const Sandbox box;
  // 50 of the 56 codes are used, so many were drawn again.
  const std::string head = "topology: mann\npatterns: {random: {size: 8, active: 3}}\n";
  box.result(head + "script: [learn: {range: 0..49}]", {"--save", "m"});
  for (const std::string seed : {"seed=1", "seed=2"}) {
    const json result = box.result(
        head + "script: [learn: [x, y, z], {recall: [47], expect: [48, 49]}, recall: [46], recall: x]",
        {"--load", "m", "--set", seed});
    EXPECT_EQ(spelled(result["recalls"][1]), "474849");
    EXPECT_EQ(spelled(result["recalls"][2]), "yz");
  }
}

TEST(Memories, ModulesOfABlockGoOn) {
  expect_same_as_unbroken(R"(topology:
  modules: {core: {topology: dystal}}
  connections: [cs -> core.cs, us -> core.us, core.out -> out])",
                          {"- learn: ABCD\n", "- learn: EFG\n- recall: A\n"});
}

TEST(Memories, KeepTheScaleOfTheirData) {
  // The first table needs scaling, and the second is pixels until a larger value comes.
  for (const std::string rows : {"1.5\n7.25\n3.5\n9.75\n", "10\n200\n30\n90\n"}) {
    for (const std::string head :
         {"topology: mann\npatterns: {file: day.csv}\n",
          "topology: mann\npatterns: {file: cs.csv}\nus_patterns: {file: day.csv}\n"}) {
      const Sandbox box;
      box.write("cs.csv", "1\n2\n3\n4\n");
      box.write("day.csv", rows);
      const json first =
          box.result(head + "script: [{learn: [0, 1, 2, 3], us: [0, 1, 2, 3]}]", {"--save", "m"});
      box.write("day.csv", rows + "400.5\n");
      for (int day = 2; day <= 3; ++day) {
        const json later = box.result(head + "script: [{predict: [0, 1, 2], expect: [1, 2, 3]}]",
                                      {"--load", "m", "--save", "m"});
        EXPECT_EQ(later["expectations"]["met"], 1);
        EXPECT_EQ(later["us_scaling"], first["us_scaling"]);
      }
    }
  }
}

TEST(Memories, OneWithLabelsCanBeEvaluatedWithoutNamingAny) {
  const Sandbox box;
  box.result("topology: classifier\nscript: [{learn: ABCD, label: first}, {learn: WXYZ, label: second}]",
             {"--save", "m"});
  const std::string evaluate = "topology: classifier\nscript: [evaluate: all]";
  EXPECT_EQ(box.result(evaluate, {"--load", "m", "--save", "m"})["evaluations"][0]["right"], 4);
  EXPECT_EQ(box.tapline({"check", "config.yaml"}).status, 0);
  EXPECT_EQ(box.result("topology: classifier\nscript: [classify: XY]",
                       {"--load", "m"})["classifications"][0]["label"],
            "second");
}

constexpr const char* learn_abcd = "topology: mann\nscript: [learn: ABCD]";
constexpr const char* ask_ab = "topology: mann\nscript: [recall: AB]";

TEST(Memories, VersionOneStillLoads) {
  // Saved from mann, after `learn: ABCDEFGHI` and `learn: JKLJMNJOP`, the second with `cyclic: true`.
  const json result = Sandbox{}.result("topology: mann\nscript: [recall: AB, {recall: M, steps: 9}]",
                                       {"--load", source_path("tests/memory/version-1.memory")});
  EXPECT_EQ(spelled(result["recalls"][0]), "CDEFGHI");
  EXPECT_EQ(result["recalls"][0]["stop"], "end");
  EXPECT_EQ(spelled(result["recalls"][1]), "NJOPJKLJM");
}

TEST(Memories, EveryTruncationAndChangedByteIsRefused) {
  const std::string bytes = read_file(source_path("tests/memory/version-1.memory"));
  const auto is_refused = [](const std::string& damaged) {
    FrameStores stores;
    return refuses([&] { decode_memory(damaged, stores, {}); }, {"memory"});
  };
  ASSERT_FALSE(is_refused(bytes));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ (1U << (at % 8)));
    ASSERT_TRUE(is_refused(changed)) << at;
    ASSERT_TRUE(is_refused(bytes.substr(0, at))) << at;
  }
  EXPECT_TRUE(is_refused(bytes + '\0'));
}

::testing::AssertionResult load_is_refused(const Sandbox& box, const std::string& config,
                                           const std::string& memory, const std::string& cause) {
  const ProcessResult run = box.run(config, {"--load", memory});
  if (run.status == 2 && run.out.empty() && run.err.find(cause) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "status " << run.status << ", expected '" << cause << "' in: " << run.err;
}

TEST(Memories, AnotherDesignIsRefusedButOtherHardwareIsNot) {
  const Sandbox box;
  box.result(learn_abcd, {"--save", "m"});
  for (const auto& [change, cause] : std::vector<std::pair<std::string, std::string>>{
           {"set: {networks: 2}", "it has 8 modules, and this one 6"},
           {"set: {networks: 4}", "it has no module"},
           {"set: {delays: [1, 2, 5]}", "steps is 3 there and 5 here"},
           {"set: {net.similarity: cosine}", "net_1.similarity is pearson there and cosine here"},
           {"patterns: {random: {size: 121}}", "frames are 11x11 there and 121x1 here"}}) {
    EXPECT_TRUE(load_is_refused(box, change + "\n" + ask_ab, "m", cause));
  }
  EXPECT_TRUE(load_is_refused(box, ask_ab, "config.yaml", "no tapline memory"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "absent", "No such file"));
  const json result =
      box.result(std::string{"set: {net.lanes: 3, net.recall_threshold: 0.9, vote.confidence: 1}\n"} + ask_ab,
                 {"--load", "m"});
  EXPECT_EQ(spelled(result["recalls"][0]), "CD");
}

TEST(Memories, PythonReadsThemAsTheManualSaysAndFalseContentsAreRefused) {
  const Sandbox box;
  box.result(learn_abcd, {"--save", "words.memory"});
  const std::string manual = read_file(source_path("docs/memories.md"));
  const std::size_t start = manual.find("import zlib");
  const std::string printed = python(box, manual.substr(start, manual.find("```", start) - start) + R"(
print(frames(memory["cs"]["frames"])[memory["cs"]["names"].index("A")][:11].tolist())
def save(name, change):
    copy = cbor2.loads(data)
    change(copy)
    body = cbor2.dumps(copy)[:-4]
    open(name, "wb").write(body + zlib.crc32(body).to_bytes(4, "little"))
network = lambda m: next(module for module in m["modules"] if module["name"] == "net_1")
save("same", lambda m: None)
save("newer", lambda m: m.update(version=5))
save("frame", lambda m: m["sequences"][0]["cs"].update(data=b"\xff"))
save("gap", lambda m: m["sequences"][0]["cs"].update(data=b"\0"))
save("wiring", lambda m: network(m)["inputs"].update(cs="gate.out"))
save("scale", lambda m: m["cs"]["scale"].update(data=bytes(48)))
save("noise", lambda m: m["noise"].append(dict(sequence=1, levels=m["cs"]["scale"], move=0, shift=0, presentations=1, key=0)))
save("kind", lambda m: network(m).update(kind="dystal"))
save("arrays", lambda m: network(m)["arrays"].popitem()))");
  EXPECT_EQ(printed, "(4, 121)\n[0, 0, 0, 0, 255, 255, 255, 0, 0, 0, 0]\n");
  EXPECT_EQ(box.read("same"), box.read("words.memory"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "newer", "format version 5, and needs a newer tapline"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "frame", "numbers of saved frames"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "gap", "without gaps"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "wiring", "net_1.cs is driven by gate.out there"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "scale", "a scale"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "noise", "the noise of a sequence"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "kind", "net_1 is a dystal there"));
  EXPECT_TRUE(load_is_refused(box, ask_ab, "arrays", "module net_1"));
}

TEST(Memories, KillingASaveLeavesTheOldFileWholeAndCtrlCLeavesNothingElse) {
  const Sandbox box;
  box.result(learn_abcd, {"--save", "m"});
  const std::string old = box.read("m");
  box.write("large.yaml",
            std::string{"topology: mann\nset: {networks: 1}\nscript: [learn: {range: 0..59999}]\n"} +
                "patterns: {file: " + fashion_training_images + "}");
  // A save that ends before the signal lands shows nothing, and is tried again.
  const std::string printed = python(box, "program = '" + build_path("bin/tapline") + "'" + R"(
import glob, os, signal, subprocess, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # Or a background job would pass on that it is ignored.
old = open("m", "rb").read()
def is_half_written():
    try:
        return any(os.path.getsize(name) > 1e6 for name in glob.glob("*.partial"))
    except FileNotFoundError:
        return False
for stop in signal.SIGINT, signal.SIGKILL:
    for attempt in range(10):
        open("m", "wb").write(old)
        run = subprocess.Popen([program, "run", "large.yaml", "--save", "m"], stdout=subprocess.DEVNULL)
        while run.poll() is None and not is_half_written():
            time.sleep(0.001)
        run.send_signal(stop)
        if run.wait() == -stop and open("m", "rb").read() == old:
            print(stop.name, "left", len(glob.glob("*.partial")))
            break)");
  EXPECT_EQ(printed, "SIGINT left 0\nSIGKILL left 1\n");
  EXPECT_EQ(box.read("m"), old);
}

TEST(Memories, HoldEachLearnedImageOnceAndNoOthers) {
  const Sandbox box;
  const std::string head = std::string{"topology: mann\npatterns: {file: "} + fashion_training_images + "}\n";
  box.result(head + "script: [learn: {range: 0..999}]", {"--save", "m"});
  EXPECT_LT(box.read("m").size(), 1000 * 784 * 1.1);
  const json result = box.result(head + "script: [{recall: [996, 997], noise: 0.02}]", {"--load", "m"});
  EXPECT_EQ(spelled(result["recalls"][0]), "998999");
}

}  // namespace
}  // namespace tapline::testing
