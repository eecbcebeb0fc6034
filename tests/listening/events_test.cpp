#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/patterns/recordings.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

using Events = std::vector<Event>;

class EventFiles : public ::testing::Test, public Sandbox {
 protected:
  EventFiles() {
    std::string rows = "x,y\n";
    for (int row = 0; row < 2000; ++row) rows += fmt::format("{},{}\n", row * row % 7, row * row % 11);
    write("stream.csv", rows);
  }

  Recordings read_options(const std::string& options) const {
    Inputs inputs;
    return read_recordings(parse_yaml(options, path("config.yaml")), inputs);
  }
  Recordings marked(const std::string& text, const std::string& more = ", rate: 10") const {
    write("events.txt", text);
    return read_options("{file: stream.csv, events: events.txt" + more + "}");
  }
  Events events_in(const std::string& text) const { return marked(text).events.value_or(Events{{}}); }
  RowTimes times_in(const std::string& table) const {
    write("timed.csv", table);
    return read_options("{file: timed.csv}").times;
  }
};

TEST_F(EventFiles, EveryFormGivesTheSameFrames) {
  // At 10 rows per second, 1.5 s to 3 s are the rows 15 to 29.
  const Events expected{{15, 29, "wave"}, {1200, 1204, "tap twice"}};
  for (const char* text : {
           "1.500000\t3.000000\twave\n120.000000\t120.500000\ttap twice\n",
           "1,500000\t3,000000\twave\r\n\\\t100.0\t900.0\r\n120,000000\t120,500000\ttap twice\r\n",
           "120 120.5 tap twice\n\n1.5\t3 wave",
           "0:01.5,0:03,wave\n2:00,2:00.5,tap twice\n",
           "first,last,label\n15,29,wave\n1200,1204,tap twice\n",
           "15,29,wave\n1200,1204,tap twice\n",
           "wave,15,29\ntap twice,1200,1204\n",
           "\xef\xbb\xbfMy gestures\nLabel;Note;First;Last\nwave;;15;29\ntap twice;late;1200;1204\n;;;\n",
           "first,last,label\n15.0,29.0,wave\n\"1,200\",\"1,204\",tap twice\n",
           ",first,last,label\n0,15,29,wave\n1,1200,1204,tap twice\n",
           "start_ms,end_ms,class\n1500,3000,wave\n120000,120500,tap twice\n",
           "onset\tduration\ttrial_type\n1.5\t1.5\twave\n120\t0.5\ttap twice\n",
       })
    EXPECT_EQ(events_in(text), expected) << text;
}

TEST_F(EventFiles, AnEmptyFileHasNoEvents) {
  for (const char* text : {"", "\n\n", "first,last,label\n"}) EXPECT_EQ(events_in(text), Events{}) << text;
}

TEST_F(EventFiles, APointIsTheMiddleOfATypicalEvent) {
  const Recordings stream = marked("1.0\t3.0\ta\n10.0\t10.0\tb\n11.0\t11.0\tb\n");
  // Each takes 1 s either way, but only half of the second between them.
  EXPECT_EQ(stream.events, (Events{{10, 29, "a"}, {90, 104, "b"}, {105, 119, "b"}}));
  EXPECT_TRUE(holds(stream.warnings.at(0), {"2 events", "point"}));
}

TEST_F(EventFiles, MistakesNameTheirLineAndCause) {
  const auto refused = [&](const std::string& text, const std::vector<std::string>& parts) {
    return refuses([&] { marked(text); }, parts);
  };
  EXPECT_TRUE(refused("1.0\t3.0\ta\n2.0\t4.0\tb\n", {"events.txt:2", "overlaps the one on line 1"}));
  EXPECT_TRUE(refused("first,last,label\n0,10,a\n10,20,b\n", {"events.txt:3", "lower it by one"}));
  EXPECT_TRUE(refused("first,last,label\n1990,2000,a\n", {"events.txt:2", "numbered 0..1999"}));
  EXPECT_TRUE(refused("1500.0\t3000.0\ta\n", {"lasts 200 s", "start_ms"}));
  EXPECT_TRUE(refused("first,last,label\n1.5,3.0,a\n", {"must be whole", "start,end,label"}));
  EXPECT_TRUE(refused("1.0\t2.0\ta\n5.0\t4.0\ta\n", {"events.txt:2", "ends before it starts"}));
  EXPECT_TRUE(refused("1.0\t2.0\ta\n3.0\t4.0\n", {"events.txt:2", "no label"}));
  EXPECT_TRUE(refused("1.0\t2.0\ta\n3.O\t4.0\ta\n", {"events.txt:2", "column 1 holds '3.O'"}));
  EXPECT_TRUE(refused("first,last,label\n#REF!,#REF!,a\n1,2,a\n", {"events.txt:2", "'#REF!'"}));
  EXPECT_TRUE(refused("wave\ntap\n", {"expected an Audacity label track"}));
  EXPECT_TRUE(refuses([&] { marked("1.5\t3.0\ta\n", ""); }, {"no rate", "`rate`"}));
}

TEST_F(EventFiles, AColumnOfLabelsMarksOneStream) {
  write("marked.csv", "x,y,move\n1,5,\n7,2,up\n3,3,up\n9,1,none\n4,8,down\n2,6,up\n5,5,\n");
  const Recordings stream = read_options("{file: marked.csv, events: {column: move}}");
  EXPECT_EQ(stream.items.size(), 1);
  EXPECT_EQ(stream.frames(), 7);
  EXPECT_EQ(stream.shape.pixels(), 2);
  EXPECT_EQ(stream.events, (Events{{1, 2, "up"}, {4, 4, "down"}, {5, 5, "up"}}));
  EXPECT_EQ(read_options("{file: marked.csv, events: {column: 3, background: [none, up]}}").events,
            (Events{{4, 4, "down"}}));
  write("falling.csv", "time_ms,x,move\n400,1,0\n300,7,2\n200,3,2\n100,9,1\n0,4,0\n");
  EXPECT_EQ(read_options("{file: falling.csv, events: {column: move}}").events,
            (Events{{1, 1, "1"}, {2, 3, "2"}}));
}

TEST_F(EventFiles, SecondsFollowTheTablesOwnClock) {
  // Rows 0 to 9 are 100 ms apart, and then the logger pauses for 5 s.
  std::string rows = "millis,x\n";
  for (int row = 0; row < 20; ++row)
    rows += fmt::format("{},{}\n", 7000 + 100 * row + (row < 10 ? 0 : 5000), row * row % 7);
  write("stream.csv", rows);
  const Recordings stream = marked("6.2\t6.5\ta\n", "");
  EXPECT_NEAR(stream.rate, 10, 1e-9);
  EXPECT_EQ(stream.events, (Events{{12, 14, "a"}}));
}

TEST_F(EventFiles, DatesInAnyStyleGiveTheSameTimes) {
  // 2024 began 19,723 days after 1970, so this is its 31st day at 23:30.
  constexpr double start = (19'723 + 30) * 86'400.0 + 23.5 * 3600;
  for (const char* table : {
           "when,v\n2024-01-31 23:30:00,4\n2024-02-01 00:00:00,9\n2024-02-01 00:30:00,5\n",
           "when,v\n2024-02-01T00:30:00+01:00,5\n2024-02-01T00:00:00+01:00,9\n2024-01-31T23:30:00+01:00,4\n",
           "day;hour;v\n31.01.2024;23:30;4\n01.02.2024;00:00;9\n01.02.2024;00:30;5\n",
           "when,v\n1/31/24 11:30 PM,4\n2/1/24 12:00 AM,9\n2/1/24 12:30 AM,5\n",
           "when,v\n\"Jan 31, 2024 23:30\",4\n\"Feb 1, 2024 00:00\",9\n\"Feb 1, 2024 00:30\",5\n",
           "timestamp,v\n1706743800000,4\n1706745600000,9\n1706747400000,5\n",
       }) {
    const RowTimes times = times_in(table);
    ASSERT_EQ(times.values, (std::vector{start, start + 1800, start + 3600})) << table;
    EXPECT_EQ(times.text(1), "2024-02-01 00:00:00");
    EXPECT_DOUBLE_EQ(times.rate(), 1 / 1800.0);
  }
}

TEST_F(EventFiles, AClockInWholeMinutesGivesEachRowItsOwnTime) {
  std::string table = "when,v\n";
  for (int second = 30; second < 200; second += 5)
    table += "2024-01-31 10:0" + std::to_string(second / 60) + "," + std::to_string(second * 7 % 11) + "\n";
  const RowTimes times = times_in(table);
  EXPECT_DOUBLE_EQ(times.rate(), 0.2);
  EXPECT_EQ(times.text(0), "2024-01-31 10:00:30");
  EXPECT_EQ(times.text(33), "2024-01-31 10:03:15");
}

TEST_F(EventFiles, SecondsMayHaveADecimalComma) {
  const RowTimes times =
      times_in("when;v\n31.01.2024 10:00:00,250;4\n31.01.2024 10:00:00,500;9\n31.01.2024 10:00:00,750;5\n");
  EXPECT_DOUBLE_EQ(times.rate(), 4);
  EXPECT_TRUE(times.text(0).starts_with("2024-01-31 10:00:00.25"));
}

TEST_F(EventFiles, OtherClocksKeepTheirOwnUnits) {
  EXPECT_EQ(times_in("clock,v\n23:59:59.5,4\n00:00:00.0,9\n00:00:00.5,5\n").rate(), 2);
  EXPECT_EQ(times_in("Time (s),v\n0,4\n2,9\n4,5\n").text(2), "4 s");
  const RowTimes ticks = times_in("time,v\n100,4\n120,9\n140,5\n");
  EXPECT_EQ(ticks.text(1), "120");
  EXPECT_EQ(ticks.rate(), 0);
  EXPECT_TRUE(times_in("x,v\n3,4\n1,9\n2,5\n").values.empty());
}

}  // namespace
}  // namespace tapline::testing
