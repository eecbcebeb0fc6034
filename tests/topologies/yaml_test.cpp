#include "topologies/config/yaml.hpp"

#include <fmt/format.h>

#include <random>

#include "modules/core/limits.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::testing {
namespace {

Node yaml(const std::string& text) { return parse_yaml(text, "c.yaml"); }
Node value(const std::string& text) { return yaml("steps: " + text).at("steps"); }
std::string one_line(const std::string& text) { return emit_yaml(yaml(text), true); }

::testing::AssertionResult refuses_yaml(const std::string& text, const std::vector<std::string>& parts) {
  return refuses([&] { yaml(text); }, parts);
}

std::string repeated(const std::string& part, std::size_t times) {
  std::string text;
  for (std::size_t done = 0; done < times; ++done) text += part;
  return text;
}

TEST(Yaml, KeepsThePlaceOfKeysAndValuesInCharacters) {
  const Node root = yaml("# note\nscript:\n  - {learn: 王王, steps: 3}\nseed:\n\n\nclock: 1\n");
  const Node& steps = root.at("script").as_list()[0].at("steps");
  EXPECT_EQ(steps.key_where.text(), "c.yaml:3:17");
  EXPECT_EQ(steps.where.text(), "c.yaml:3:24");
  EXPECT_TRUE(refuses([&] { root.at("seed").as_whole(0, 9); }, {"c.yaml:4:1: seed:", "found no value"}));
}

TEST(Yaml, KeepsThePlaceOfKeysWithoutValues) {
  const Node root = yaml("? a\n? b\nc: [x, null]");
  EXPECT_EQ(root.at("b").where.text(), "c.yaml:2:3");
  EXPECT_EQ(root.at("c").children.at(1).where.text(), "c.yaml:3:8");
}

TEST(Yaml, RefusesAKeyGivenTwice) {
  EXPECT_TRUE(
      refuses_yaml("a: 1\nb: 2\n'a': 3\n", {"c.yaml:3:1", "'a' is given twice", "line 1 and line 3"}));
  EXPECT_TRUE(refuses_yaml("<<: {a: 1}\n<<: {b: 1}", {"c.yaml:2:1", "'<<' is given twice"}));
}

TEST(Yaml, MergesMapsWithOwnKeysFirst) {
  const Node root = yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\nd: {'<<': 1}");
  EXPECT_EQ(emit_yaml(root.at("c"), true), "{x: 3, y: 1, z: 2}");
  EXPECT_EQ(root.at("d").at("<<").text, "1");
  EXPECT_TRUE(refuses_yaml("<<: 3", {"only maps can be merged"}));
}

TEST(Yaml, ChangingAnAliasLeavesItsAnchor) {
  Node root = yaml("a: &a {x: 1}\nb: *a");
  root.children[1].set("x", Node::scalar("2"));
  EXPECT_EQ(emit_yaml(root, true), "{a: {x: 1}, b: {x: 2}}");
}

TEST(Yaml, TakesOneDocument) {
  EXPECT_TRUE(refuses_yaml("a: 1\n---\na: 2\n", {"c.yaml:3:1", "second YAML document"}));
  EXPECT_EQ(one_line("%YAML 1.2\n---\na: 1\n...\n"), "{a: 1}");
  EXPECT_EQ(one_line("---\na: 1\n---\n"), "{a: 1}");
  EXPECT_TRUE(yaml("# nothing\n").is_null());
}

TEST(Yaml, KeepsNamesAsTyped) {
  EXPECT_EQ(one_line("[Y, N, NO, ON, 0123, 1.0, null, ~, 'null']"),
            R"([Y, N, NO, ON, 0123, 1.0, null, null, "null"])");
}

TEST(Yaml, AsksForQuotesAroundWordsThatHoldSyntax) {
  for (const char* word : {"you?", "a?b", "?", "!", "&c", "@home", "%"}) {
    for (const std::string& list : {fmt::format("[how, {}]", word), fmt::format("[{}, b]", word)})
      EXPECT_TRUE(refuses_yaml("learn: " + list, {"c.yaml:1:", "in quotes"})) << list;
  }
  EXPECT_EQ(value("[how, 'you?']").children.at(1).text, "you?");
  EXPECT_EQ(value("you?").text, "you?");
}

TEST(Yaml, NamesWhatCopyingFromAWebPageLeaves) {
  EXPECT_TRUE(refuses_yaml("```yaml\na: 1\n```\n", {"c.yaml:1:1", "fence"}));
  for (const char* text :
       {"a:\n\u00a0\u00a0- b\n", "a:\n\u00a0\u00a0b: 1\n", "a: {b:\u00a01}", "a: [b,\u00a0c]"})
    EXPECT_TRUE(refuses_yaml(text, {"no-break space"})) << text;
  for (const char* kept : {"x\u00a0y", "'x:\u00a0y'", "|-\n  x:\u00a0y"})
    EXPECT_TRUE(value(kept).text.ends_with("\u00a0y")) << kept;
}

TEST(Yaml, NamesTheCauseOfASyntaxError) {
  EXPECT_TRUE(refuses_yaml("script:\n\t- learn: AB\n", {"c.yaml:2:1", "tab"}));
  EXPECT_TRUE(refuses_yaml("set:\n  a: 1\n  \tb: 2\n", {"c.yaml:3:3", "tab"}));
  EXPECT_TRUE(refuses_yaml("set:\n\ta: 1\n", {"c.yaml:2:1", "tab"}));
  EXPECT_TRUE(refuses_yaml("a: [1, 2\nb: 3\n", {"c.yaml:1:4", "lacks its ']'"}));
  EXPECT_TRUE(refuses_yaml("a: 1\nb: {c: 3\n", {"c.yaml:2:4", "lacks its '}'"}));
  EXPECT_TRUE(refuses_yaml("a: \"AB\nb: 3\n", {"closing quote"}));
  EXPECT_TRUE(refuses_yaml("a: *AB", {"c.yaml:1:4", "quote text"}));
  EXPECT_TRUE(refuses_yaml("a: !AB", {"c.yaml:1:4", "quote text"}));
  EXPECT_TRUE(refuses_yaml("a: caf\xe9", {"c.yaml:1:4", "UTF-8"}));
  EXPECT_TRUE(refuses_yaml("a: 1\nb: \x04", {"c.yaml:2:4", "control character"}));
  EXPECT_TRUE(refuses_yaml(",", {"c.yaml:1:1"}));
  EXPECT_TRUE(refuses_yaml("[a]: 1", {"c.yaml:1:1", "key"}));
}

TEST(Yaml, RefusesWhatIsPastALimit) {
  const auto nested = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  EXPECT_TRUE(yaml(nested(limits::yaml_depth)).is_list());
  for (const std::string& deep :
       {nested(limits::yaml_depth + 1), nested(5000), repeated("[", 1'000'000), repeated("- ", 5000),
        std::string{"a: &a [*a]"},
        "a: &a " + nested(40) + "\nb: " + repeated("[", 40) + "*a" + repeated("]", 40)})
    EXPECT_TRUE(refuses_yaml(deep, {"c.yaml:", "limit of 64 levels"}));

  std::string laughs = "l0: &l0 [a, a, a, a, a, a, a, a, a]\n";
  for (int level = 1; level < 12; ++level)
    laughs += fmt::format("l{0}: &l{0} [{1}]\n", level, repeated(fmt::format("*l{}, ", level - 1), 9));
  EXPECT_TRUE(refuses_yaml(laughs, {"limit of 500000 values"}));
  EXPECT_TRUE(refuses_yaml("[" + repeated("1,", 600'000) + "]", {"limit of 500000 values"}));
  EXPECT_TRUE(
      refuses_yaml("- &a " + repeated("x", 100'000) + repeated("\n- *a", 50), {"limit of 4194304 bytes"}));
}

TEST(Yaml, EmitsWhatItReadsBack) {
  const std::vector<std::string> pieces{"a",  "1",  " ",  ":", "-", "#", "?",  "'",   "\"", "\\",
                                        "\n", "\t", "\r", "[", "}", ",", "&",  "*",   "!",  "|",
                                        ">",  "%",  "@",  "~", ".", "<", "王", "null"};
  std::mt19937 random{7};
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto length = random() % 4; length > 0; --length) text += pieces[random() % pieces.size()];
    Node root;
    root.set(text, Node::scalar(text));
    root.set("list", {.type = Node::Type::list, .children = {Node::scalar(text), Node{}}});
    for (const bool inline_form : {false, true}) {
      const std::string emitted = emit_yaml(root, inline_form);
      const Node read = yaml(emitted);
      ASSERT_EQ(read.at(text).as_text(), text) << emitted;
      ASSERT_EQ(read.at("list").as_list().at(0).as_text(), text) << emitted;
      ASSERT_TRUE(read.at("list").as_list().at(1).is_null()) << emitted;
    }
  }
}

TEST(YamlValue, WholeNumbersAreDecimalAndExact) {
  EXPECT_EQ(value("010").as_whole(0, 9999), 10U);
  EXPECT_EQ(value("1e3").as_whole(0, 9999), 1000U);
  EXPECT_EQ(value("'+8.0'").as_whole(0, 9999), 8U);
  EXPECT_EQ(value("18446744073709551615").as_whole(0, UINT64_MAX), UINT64_MAX);
  for (const char* text : {"-1", "2.5", "10000", "0x10", "3 4", "1,000", ".inf", "nan", "1e30", "[1]", "''"})
    EXPECT_TRUE(refuses([&] { value(text).as_whole(0, 9999); }, {"c.yaml:1:8: steps:", "from 0 to 9999"}))
        << text;
  EXPECT_TRUE(refuses([] { value("18446744073709551616").as_whole(0, UINT64_MAX); }, {"whole number"}));
}

TEST(YamlValue, RealsAreFinite) {
  for (const char* text : {"0.05", ".05", "5e-2", "5%", "5 %", "1/20"})
    EXPECT_EQ(value(text).as_real(0, 1), 0.05);
  for (const char* text : {".nan", "nan", "inf", "1.5", "-0.1", "0,05", "1/0", "0/0", "%"})
    EXPECT_TRUE(refuses([&] { Node::scalar(text).as_real(0, 1); }, {"a number from 0 to 1"})) << text;
}

TEST(YamlValue, FractionsAreExact) {
  EXPECT_EQ(value("2/3").as_fraction(), (Fraction{2, 3}));
  EXPECT_EQ(value("0.75").as_fraction(), (Fraction{3, 4}));
  EXPECT_EQ(value("0.29").as_fraction(), (Fraction{29, 100}));
  EXPECT_TRUE(value("0.6666666666666666").as_fraction().met_by(2, 3));
  EXPECT_FALSE(value("0.667").as_fraction().met_by(2, 3));
  EXPECT_TRUE(refuses([] { value("4/3").as_fraction(); }, {"from 0 to 1"}));
  EXPECT_TRUE(refuses([] { value("1/3000000000").as_fraction(); }, {"up to 1000000000"}));
}

TEST(YamlValue, SwitchesChoicesAndRanges) {
  EXPECT_TRUE(value("Yes").as_switch());
  EXPECT_FALSE(value("FALSE").as_switch());
  EXPECT_TRUE(refuses([] { value("maybe").as_switch(); }, {"true or false"}));
  EXPECT_EQ(value("Cosine").as_choice({"pearson", "cosine"}), "cosine");
  EXPECT_TRUE(
      refuses([] { value("paerson").as_choice({"pearson", "cosine"}); }, {"did you mean 'pearson'?"}));
  EXPECT_TRUE(refuses([] { value("l2").as_choice({"pearson", "cosine"}); }, {"one of: pearson, cosine"}));
  EXPECT_EQ(value("3 .. 7").as_range(0, 9).size(), 5U);
  EXPECT_EQ(value("3").as_range(0, 9).last, 3U);
  for (const char* text : {"7..3", "3..", "0...0", "3..10", "1-3"})
    EXPECT_TRUE(refuses([&] { value(text).as_range(0, 9); }, {"range"})) << text;
}

TEST(YamlValue, UnknownKeysNameTheNearest) {
  const auto check = [](const char* text) { yaml(text).allow_keys({"steps", "noise"}); };
  EXPECT_TRUE(
      refuses([&] { check("noise: 1\nsetps: 2"); }, {"c.yaml:2:1", "'setps'; did you mean 'steps'?"}));
  EXPECT_TRUE(refuses([&] { check("{steps:2}"); }, {"space after the colon"}));
  EXPECT_TRUE(refuses([] { yaml("a: 1").at("script"); }, {"c.yaml:1:1", "'script' is missing"}));
}

TEST(YamlValue, PathsAreRelativeToTheirFile) {
  EXPECT_EQ(parse_yaml("../x.npy", "my runs/c.yaml").as_path(), "my runs/../x.npy");
  EXPECT_EQ(parse_yaml("/data/x.npy", "my runs/c.yaml").as_path(), "/data/x.npy");
  EXPECT_EQ(parse_yaml("x.npy", "c.yaml").as_path(), "x.npy");
}

TEST(InputFiles, ReadsYamlAsEditorsSaveIt) {
  using namespace std::string_literals;
  const Sandbox sandbox;
  for (const std::string& bytes :
       {"a: é\nb: 2\n"s, "\xef\xbb\xbf"s + "a: é\r\nb: 2\r\n", "a: é\rb: 2"s, "# caf\xe9\na: é\t\nb:\t2"s,
        "\xff\xfe"s + "a\0:\0 \0\xe9\0\n\0b\0:\0 \0002\0"s, "\xfe\xff\0a\0:\0 \0\xe9\0\n\0b\0:\0 \0002"s}) {
    const Node root = Inputs{}.read_yaml(sandbox.write("c.yaml", bytes), {});
    EXPECT_EQ(emit_yaml(root, true), "{a: é, b: 2}");
  }
}

TEST(InputFiles, RecordsHashesAndRefusesWithTheCause) {
  const Sandbox sandbox;
  Inputs inputs;
  const Location named = Location::in("c.yaml", 3, 9);
  EXPECT_EQ(inputs.read(sandbox.write("empty", ""), named, 0), "");
  // The published XXH3-128 of no bytes.
  EXPECT_EQ(inputs.hashes().at(sandbox.path("empty")), "99aa06d3014798d86001c324468d497f");
  const std::string four = sandbox.write("four", "a\nb\xe9");
  EXPECT_EQ(inputs.read(four, named, 4).size(), 4U);
  EXPECT_TRUE(refuses([&] { inputs.read(four, named, 3); }, {"c.yaml:3:9", "limit of 3 bytes"}));
  EXPECT_TRUE(refuses([&] { inputs.read("/dev/zero", named, 1000); }, {"limit of 1000 bytes"}));
  EXPECT_TRUE(refuses([&] { inputs.read(sandbox.path("none"), named, 9); }, {"c.yaml:3:9", "No such file"}));
  EXPECT_TRUE(refuses([&] { inputs.read(sandbox.path(), named, 1 << 20); }, {"Is a directory"}));
}

}  // namespace
}  // namespace tapline::testing
