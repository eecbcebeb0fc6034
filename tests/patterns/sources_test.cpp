#include <algorithm>
#include <cstdlib>
#include <set>

#include "modules/core/random.hpp"
#include "tests/patterns/loaded.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

std::string picture_of(const std::vector<int>& pixels, std::size_t width) {
  std::string picture;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    picture += pixels[i] == 255 ? '#' : '.';
    if (i % width == width - 1) picture += ' ';
  }
  return picture;
}

FrameId with_inverted(Patterns& patterns, FrameId frame, std::size_t count, Random& random) {
  const Pixels clean = patterns.frames()[frame];
  std::vector<std::uint8_t> pixels(clean.begin(), clean.end());
  while (count > 0) {
    const std::size_t at = random.below(pixels.size());
    if (pixels[at] == clean[at]) --count;
    pixels[at] = static_cast<std::uint8_t>(255 - clean[at]);
  }
  return patterns.frames().intern(pixels);
}

TEST(Letters, AreFarApartAndSurviveTenPercentNoise) {
  const Sandbox box;
  Loaded loaded(box, "letters");
  const auto letters = loaded.patterns.all();
  const auto score = [&](FrameId a, FrameId b) {
    return loaded.patterns.frames().score(Metric::pearson, a, b);
  };
  std::string names;
  Random random{7};
  for (const auto& [name, frame] : letters) {
    names += name;
    const FrameId noisy = with_inverted(loaded.patterns, frame, 12, random);
    EXPECT_GE(score(noisy, frame), threshold_for(Metric::pearson, 0.7)) << name;
    for (const auto& [other_name, other] : letters) {
      if (other_name == name) continue;
      EXPECT_LT(score(frame, other), threshold_for(Metric::pearson, 0.75)) << name << other_name;
      EXPECT_LT(score(noisy, other), score(noisy, frame)) << name << other_name;
    }
  }
  EXPECT_EQ(names, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  EXPECT_EQ(loaded.patterns.frame_at(26, {}), loaded.patterns.frame_of("0", {}));
  EXPECT_TRUE(refuses([&] { loaded.pixels("a"); }, {"no pattern is named 'a'"}));
  EXPECT_TRUE(refuses([&] { loaded.patterns.frame_at(36, {}); }, {"0..35"}));
}

TEST(Letters, OnlyACloseFrameGetsAName) {
  const Sandbox box;
  Loaded loaded(box, "letters");
  Random random{1};
  // One wrong pixel of 121 leaves a correlation of about 1 - 2/121; three leave about 0.95.
  const FrameId b = loaded.patterns.frame_of("B", {});
  EXPECT_EQ(loaded.patterns.name_of(with_inverted(loaded.patterns, b, 1, random)), "B");
  EXPECT_EQ(loaded.patterns.name_of(with_inverted(loaded.patterns, b, 3, random)), std::nullopt);
  EXPECT_EQ(loaded.patterns.name_of(no_frame), std::nullopt);
}

TEST(PatternSources, OfPatternsThatCorrelateAlikeTheNearestGivesTheName) {
  const Sandbox box;
  box.write("ramps.csv", "5,10,30,20\n105,110,130,120\n205,210,230,220\n");
  Loaded loaded(box, "{file: ramps.csv}");
  const std::vector<std::uint8_t> near_the_second{106, 111, 131, 121};
  EXPECT_EQ(loaded.patterns.name_of(loaded.patterns.frames().intern(near_the_second)), "1");
  const FrameId blurred = loaded.patterns.frames().intern(std::vector<std::uint8_t>{105, 120, 130, 115});
  EXPECT_EQ(loaded.patterns.name_of(blurred), std::nullopt);
  EXPECT_EQ(loaded.patterns.nearest_name(blurred), "1");
}

TEST(PatternSources, BadChoicesAreRefused) {
  const Sandbox box;
  for (const auto& [yaml, cause] : std::vector<std::pair<std::string, std::string>>{
           {"images.npy", "{file: PATH}"},
           {"{fiel: a.npy}", "did you mean 'file'"},
           {"{random: {size: 0}}", "size"},
           {"{random: {size: 10, active: 11}}", "active"},
           {"{random: {size: 513x512}}", "limit of 262144 pixels"},
           {"{random: {size: 4294967296x4294967296}}", "limit of 262144 pixels"},
           {"{random: {size: 3xfour}}", "width x height"},
           {"{file: missing.npy}", "No such file"},
           {"{file: a.npy, scale: [3, 3]}", "[low, high]"},
           {"{font: " + source_path("dev") + "}", "not a font"}}) {
    EXPECT_TRUE(refuses_patterns(box, yaml, cause)) << yaml;
  }
}

TEST(RandomCodes, DependOnSeedAndNameAlone) {
  const Sandbox box;
  const std::string yaml = "{random: {size: 20x5, active: 5}}";
  Loaded first(box, yaml);
  Loaded second(box, yaml);
  second.pixels("other");
  EXPECT_EQ(first.pixels("word"), second.pixels("word"));
  EXPECT_NE(first.pixels("word"), Loaded(box, yaml, 2).pixels("word"));
  EXPECT_EQ(std::ranges::count(first.pixels("word"), 255), 5);
  EXPECT_EQ(std::ranges::count(first.pixels("word"), 0), 95);
  EXPECT_EQ(first.patterns.shape(), (Shape{20, 5}));
  EXPECT_EQ(first.patterns.frame_at(7, {}), first.patterns.frame_of("7", {}));
  EXPECT_NE(first.pixels("7"), first.pixels("07"));
}

TEST(RandomCodes, StayDistinctUntilTheyRunOut) {
  const Sandbox box;
  Loaded loaded(box, "{random: {size: 8, active: 3}}");
  std::set<FrameId> codes;
  for (std::uint64_t number = 0; number < 56; ++number) codes.insert(loaded.patterns.frame_at(number, {}));
  EXPECT_EQ(codes.size(), 56);  // 8 choose 3
  EXPECT_TRUE(refuses([&] { loaded.patterns.frame_at(56, {}); }, {"only 56 distinct codes"}));
  EXPECT_TRUE(
      refuses([&] { Loaded(box, "{random: {size: 512x512}}").patterns.check_room(20'000, {}); }, {"limit"}));
}

/// A bitmap font whose glyphs sit in a corner of their boxes.
constexpr const char* tiny_font = R"(STARTFONT 2.1
FONT tiny
SIZE 4 75 75
FONTBOUNDINGBOX 8 4 0 0
STARTPROPERTIES 3
PIXEL_SIZE 4
CHARSET_REGISTRY "ISO10646"
CHARSET_ENCODING "1"
ENDPROPERTIES
CHARS 3
STARTCHAR L
ENCODING 76
DWIDTH 8 0
BBX 8 4 0 0
BITMAP
00
00
02
03
ENDCHAR
STARTCHAR W
ENCODING 87
DWIDTH 8 0
BBX 8 1 0 0
BITMAP
B5
ENDCHAR
STARTCHAR l
ENCODING 108
DWIDTH 8 0
BBX 8 2 0 0
BITMAP
80
C0
ENDCHAR
ENDFONT
)";

TEST(Fonts, GlyphsAreCroppedCentredAndClipped) {
  const Sandbox box;
  box.write("tiny.bdf", tiny_font);
  Loaded loaded(box, "{font: tiny.bdf, size: 4x4}");
  EXPECT_EQ(picture_of(loaded.pixels("L"), 4), ".... .#.. .##. .... ");
  EXPECT_EQ(picture_of(loaded.pixels(" "), 4), ".... .... .... .... ");
  EXPECT_TRUE(loaded.patterns.warnings().empty());
  EXPECT_EQ(picture_of(loaded.pixels("W"), 4), ".... ##.# .... .... ");
  EXPECT_EQ(loaded.patterns.name_of(loaded.patterns.frame_of("l", {})), "L");
  EXPECT_EQ(
      loaded.patterns.warnings(),
      (std::vector<std::string>{"ink that does not fit 4x4 is clipped from 'W'",
                                "names with identical frames are reported under the first: 'l' as 'L'"}));
  EXPECT_EQ(loaded.patterns.frame_at(1, {}), loaded.patterns.frame_of("W", {}));
  EXPECT_TRUE(refuses([&] { loaded.pixels("é"); }, {"glyph for 'é' (U+00E9)"}));
  EXPECT_TRUE(refuses([&] { loaded.pixels("LW"); }, {"single characters"}));
}

TEST(Fonts, TheEnvironmentChangesNoGlyph) {
  const Sandbox box;
  const auto glyphs = [&] {
    Loaded loaded(box, "{font: /usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf, size: 14x14}");
    for (std::uint64_t number = 0; number < 300; ++number) loaded.patterns.frame_at(number, {});
    return loaded.rows();
  };
  const Rows plain = glyphs();
  ::setenv("FREETYPE_PROPERTIES", "truetype:interpreter-version=35", 1);
  EXPECT_EQ(glyphs(), plain);
  ::unsetenv("FREETYPE_PROPERTIES");
}

TEST(Fonts, WenQuanYiFitsElevenByEleven) {
  const Sandbox box;
  Loaded loaded(box, std::string{"{font: "} + wenquanyi_font + ", size: 11x11}");
  for (char letter = '0'; letter <= 'z'; ++letter) {
    if (std::isalnum(letter) != 0) loaded.pixels({letter});
  }
  // The characters of the 1995 paper, three bytes each.
  const std::string chinese =
      "一丁七万三不丑丙丛个丰串久之二五从仓儿八六冬凡凹出刀刁分办北十半卜厂厄"
      "反吊呆大夫寸尔尺巴币干平并当戈才打斗方旦本朵比电白百石而耳虫贝达长风飞";
  for (std::size_t at = 0; at < chinese.size(); at += 3) loaded.pixels(chinese.substr(at, 3));
  EXPECT_EQ(loaded.patterns.warnings(), std::vector<std::string>{});
  const std::vector<int> one = loaded.pixels("一");
  EXPECT_EQ(picture_of({one.begin() + 55, one.begin() + 66}, 11), "########### ");
  EXPECT_EQ(loaded.inputs.hashes().count(wenquanyi_font), 1);
}

}  // namespace
}  // namespace tapline::testing
