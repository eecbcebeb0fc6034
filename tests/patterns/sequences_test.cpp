#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "tests/patterns/loaded.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

std::string with_codes(const std::string& script, const std::string& size = "64") {
  return "{topology: mann, patterns: {random: {size: " + size + "}}, script: [" + script + "]}";
}

TEST(TextFiles, GzipAndEitherFormOfAnAccentGiveTheSameFrames) {
  const Sandbox box;
  box.write("composed.txt", "caf\u00e9 no\u00ebl");
  box.write("apart.txt", "cafe\u0301 noe\u0308l");
  gzip(box, "apart.txt");
  for (const std::string learned :
       {"{text_file: composed.txt}", "{text_file: apart.txt}", "{lines: apart.txt.gz}",
        "{text_file: apart.txt.gz}", "cafe\u0301 noe\u0308l"}) {
    for (const std::string cue : {"caf\u00e9", "cafe\u0301", "[c, a, f, e\u0301]"}) {
      const auto result = box.result(with_codes(fmt::format("learn: {}, recall: {}", learned, cue)));
      EXPECT_EQ(spelled(result.at("recalls").at(0)), " no\u00ebl") << learned << cue;
    }
  }
}

TEST(TextFiles, OtherEncodingsAndGzipPastTheLimitAreRefused) {
  using namespace std::string_literals;
  const Sandbox box;
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"a\nb\xe9", "text.gz:2: this line is not UTF-8"},
           {"a\0b\0"s, "text.gz:1: this line is not UTF-8"},
           {std::string(limits::sequence_frames + 1, 'a'), "limit of 10000000 bytes"}}) {
    box.write("text", bytes);
    gzip(box, "text");
    const ProcessResult run = box.run(with_codes("learn: {text_file: text.gz}"));
    EXPECT_EQ(run.status, 2);
    EXPECT_NE(run.err.find(cause), std::string::npos) << run.err;
  }
}

TEST(SequenceLimits, AreMetBeforeAnyFrameIsMade) {
  const Sandbox box;
  const std::string most = "learn: {range: 0..9999999}, ";
  for (const auto& [config, cause] : std::vector<std::pair<std::string, std::string>>{
           {with_codes("learn: {range: 0..2999}, learn: {range: 3000..16384}", "512x512"),
            "16385 random codes"},
           {with_codes("learn: [{range: 1..16383}, a, 7, 0]", "512x512"), "16385 random codes"},
           {with_codes("learn: {random: {length: 9000, vocabulary: 1e9}}, "
                       "recall: {random: {length: 9000, vocabulary: 1e9}}",
                       "512x512"),
            "18000 random codes"},
           {with_codes("learn: [{range: 0..9999998}, a, b]"), "at most 10000000 frames"},
           {with_codes(fmt::format("{0}{0}{0}{0}recall: a", most)), "at most 40000000 frames in all"}}) {
    box.write("config.yaml", config);
    const MeasuredRun run = box.measure({"check", "config.yaml"});
    EXPECT_EQ(run.status, 2) << config;
    EXPECT_NE(run.err.find(cause), std::string::npos) << run.err;
    EXPECT_LT(run.peak_bytes, 200'000'000U) << config;
  }
  // 8 choose 4 is 70, and a name that is used again needs no other code.
  const std::string all = "learn: [{range: 0..39}, {range: 20..68}, 5, a], recall: aa";
  EXPECT_EQ(box.run(with_codes(all, "8")).status, 0);
  EXPECT_EQ(box.run(with_codes(all + "b", "8")).status, 2);
}

TEST(OutOfMemory, TheInnermostActivityIsNamed) {
  try {
    while_doing("simulating", [] { while_doing("reading a.csv", [] { throw std::bad_alloc(); }); });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "out of memory while reading a.csv");
  }
}

// AddressSanitizer needs more address space than any useful limit allows.
#ifndef __SANITIZE_ADDRESS__
TEST(OutOfMemory, CommandsSayWhatTheyWereDoing) {
  const Sandbox box;
  box.write("big.csv", "");
  std::filesystem::resize_file(box.path("big.csv"), 1U << 30U);
  box.write("file.yaml", "{topology: mann, patterns: {file: big.csv}, script: [learn: [0]]}");
  box.write("codes.yaml", with_codes("learn: {range: 0..9999}", "512x512"));
  for (const auto& [arguments, activity] : std::vector<std::pair<std::string, std::string>>{
           {"run file.yaml", "reading big.csv"},
           {"analyze file.yaml", "reading big.csv"},
           {"check codes.yaml", "making the frames of the sequence at codes.yaml:1:"}}) {
    const ProcessResult run =
        run_process("/bin/sh", {"-c", "ulimit -v 150000; \"$0\" " + arguments, build_path("bin/tapline")},
                    {.folder = box.path()});
    EXPECT_EQ(run.status, 3);
    EXPECT_TRUE(run.err.starts_with("error: out of memory while " + activity)) << run.err;
  }
}
#endif

}  // namespace
}  // namespace tapline::testing
