#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "modules/core/random.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"
#include "topologies/config/inputs.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

TEST(Unicode, EachFaultySequenceBecomesOneReplacement) {
  // Latin-1, a stray tail, an overlong form, a surrogate, a code past the last, and a cut character.
  for (const std::string faulty :
       {"\xe9", "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    EXPECT_EQ(valid_utf8_size("µ" + faulty + "z"), 2U);
    EXPECT_EQ(as_utf8("µ" + faulty + "z"), "µ\ufffdz");
    EXPECT_EQ(as_utf8(faulty), "\ufffd");
  }
}

TEST(Unicode, PairsOfUtf16AreJoinedAndHalvesRefused) {
  EXPECT_EQ(decoded_text("\xff\xfe\xac\x20\x3d\xd8\x42\xde", "a"), "€\U0001f642");
  EXPECT_EQ(decoded_text("\xfe\xff\xd8\x3d\xde\x42", "a"), "\U0001f642");
  EXPECT_THROW(decoded_text("\xff\xfe\x3d\xd8", "a"), InputError);
  EXPECT_THROW(decoded_text("\xff\xfe\x42\xde\x3d\xd8", "a"), InputError);
}

TEST(JsonReader, GivesBackEveryNumberAndTextThatWasWritten) {
  const std::string text{"a \"µ\"\n\0\\", 9};
  Random random{1};
  for (int trial = 0; trial < 2000; ++trial) {
    const double real = trial < 100 ? trial * 0.25 : std::bit_cast<double>(random.next());
    if (!std::isfinite(real)) continue;
    const std::uint64_t whole = random.next();
    const std::string json = json_text(
        [&](JsonWriter& writer) { writer.object([&] { writer.key(text).tuple(real, whole, text); }); });
    const Node object = parse_json(json).value_or(Node{});
    const std::vector<Node>& items = object.at(text).as_list();
    ASSERT_EQ(any_real(items.at(0)), real) << json;
    ASSERT_EQ(any_whole(items.at(1)), whole);
    ASSERT_EQ(items.at(2).text, text);
  }
}

TEST(JsonReader, RefusesWhatIsNotJson) {
  for (const char* text : {"", "01", "1.", "[1,]", "[1] 2", "{\"a\"}", "1..8", "word"})
    EXPECT_FALSE(parse_json(text).has_value()) << text;
  EXPECT_FALSE(parse_json(std::string(100'000, '[') + std::string(100'000, ']')).has_value());
}

}  // namespace
}  // namespace tapline
