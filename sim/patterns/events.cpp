#include "sim/patterns/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "modules/core/text.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/csv_rows.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/recordings.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_event_bytes = 64U << 20U;

/// A number with either decimal mark, or a time such as `1:02.5`.
std::optional<double> position_in(std::string_view text, bool counts_rows) {
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    if (std::ranges::count(text, ':') > 2) return std::nullopt;
    const auto minutes = position_in(text.substr(0, colon), false);
    const auto seconds = position_in(text.substr(colon + 1), false);
    return minutes && seconds ? std::optional{60 * *minutes + *seconds} : std::nullopt;
  }
  // In `1,707` rows, the comma groups thousands.
  const std::size_t mark = text.find_first_of(".,");
  const bool groups =
      counts_rows && mark != std::string_view::npos && mark + 4 == text.size() && text[mark] == ',';
  for (const char decimal : groups ? std::string_view{".,"} : std::string_view{",."}) {
    if (decimal == ',' && text.find('.') != std::string_view::npos) continue;
    if (const Cell cell = read_cell(trimmed(text), decimal); cell.kind == CellKind::number) return cell.value;
  }
  return std::nullopt;
}

std::size_t positions_in(const CsvRows& row) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < row.size(); ++column)
    count += position_in(row[column], false) ? 1 : 0;
  return count;
}

/// The one that gives the most lines a start and an end. With spaces, tabs in `text` become spaces too.
char event_separator(std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, '\t', ' ');
  char best = '\t';
  std::size_t most = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    std::size_t merit = 0;
    try {
      for (CsvRows rows(separator == ' ' ? spaced : text, separator, {}); rows.next() && rows.line() < 1000;)
        merit += positions_in(rows) >= 2 ? 2 : std::min<std::size_t>(rows.size() - 1, 1);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reported if this separator wins
    }
    if (merit > most) std::tie(best, most) = std::pair{separator, merit};
  }
  if (best == ' ') text = std::move(spaced);
  return best;
}

/// An event as its file has it.
struct WrittenEvent {
  double start = 0;
  double end = 0;
  std::string label;
  Location where;
};

class EventReader {
 public:
  EventReader(const std::string& path, Recordings& stream) : file_(Location::in(path)), stream_(stream) {}

  std::vector<Event> read(std::string text) {
    const char separator = event_separator(text);
    for (CsvRows rows(text, separator, file_); rows.next();) read_row(rows, separator);
    if (written_.empty() && has_title_ && !has_header_) throw InputError(file_, expected_forms);
    if (unit_ == Unit::unstated)
      unit_ = has_fractions_ || stream_.is_unread_sound ? Unit::seconds : Unit::rows;
    std::ranges::sort(written_, {},
                      [](const WrittenEvent& event) { return std::pair{event.start, event.where.line}; });
    if (!written_.empty() && unit_ == Unit::seconds) prepare_seconds();
    std::vector<Event> events;
    for (std::size_t at = 0; at < written_.size(); ++at) {
      events.push_back(in_frames(written_[at]));
      if (at > 0) part_from(events[at - 1], events[at], at);
    }
    return events;
  }

 private:
  enum class Unit : std::uint8_t { unstated, rows, seconds };

  static constexpr const char* expected_forms =
      "expected an Audacity label track, whose lines are a start and an end in seconds and a label; or a "
      "table "
      "of first,last,label";

  void read_row(const CsvRows& row, char separator) {
    // Audacity puts a label's frequencies on a line of their own.
    if (row[0].starts_with('\\') || row[0].starts_with("sep=")) return;
    const bool lacks_start =
        start_ < row.size() && !row[start_].empty() && read_cell(row[start_], '.').kind == CellKind::missing;
    if (positions_in(row) == 0 && (read_header(row) || (written_.empty() && !lacks_start))) {
      has_title_ = true;
      return;
    }
    const auto cell = [&](std::size_t column) { return column < row.size() ? trimmed(row[column]) : ""; };
    if (written_.empty() && !has_header_ && positions_in(row) == 2 && row.size() == 3 &&
        !position_in(row[0], false) && read_cell(row[0], '.').kind == CellKind::word)
      std::tie(label_, start_, end_) = std::tuple{0, 1, 2};
    const auto position = [&](std::size_t column) {
      const std::optional<double> value = position_in(cell(column), unit_ == Unit::rows);
      if (!value || *value < 0) {
        throw InputError(row.where(), fmt::format("column {} holds {}, which is no place in a stream; {}",
                                                  column + 1, in_quotes(cell(column)), expected_forms));
      }
      has_fractions_ = has_fractions_ || cell(column).find_first_of(".,:") != std::string_view::npos;
      return *value / ticks_per_second_;
    };
    WrittenEvent event{position(start_), position(end_), std::string{cell(label_)}, row.where()};
    if (gives_durations_) event.end += event.start;
    for (std::size_t word = label_ + 1; separator == ' ' && label_ > end_ && word < row.size(); ++word)
      event.label += fmt::format(" {}", row[word]);
    event.label = plain_label(event.label);
    if (event.label.empty())
      throw InputError(row.where(), "this event has no label; give it one, or remove it");
    if (event.end < event.start)
      throw InputError(row.where(),
                       "this event ends before it starts; if that column is its length, head it `duration`");
    written_.push_back(std::move(event));
  }

  bool read_header(const CsvRows& row) {
    const auto find = [&](std::initializer_list<std::string_view> words) -> std::optional<std::size_t> {
      for (const std::string_view word : words) {
        for (std::size_t column = 0; column < row.size(); ++column) {
          if (lower_case(trimmed(row[column])).starts_with(word)) return column;
        }
      }
      return std::nullopt;
    };
    const auto start = find({"first", "start", "begin", "onset", "from"});
    const auto end = find({"last", "end", "stop", "offset", "to"});
    const auto duration = find({"duration", "length"});
    if (!start || (!end && !duration)) return false;
    has_header_ = true;
    gives_durations_ = !end;
    start_ = *start;
    end_ = end ? *end : duration.value_or(0);
    label_ = find({"label", "class", "name", "word", "gesture", "activity", "event", "type"})
                 .value_or(std::min(start_, end_) > 0 && row.size() == 3 ? 0 : std::max(start_, end_) + 1);
    const std::string heading = lower_case(row[start_]);
    const auto says = [&](const char* word) { return heading.find(word) != std::string::npos; };
    if (const double ticks = ticks_per_second(row[start_]); ticks > 0 || says("time")) {
      unit_ = Unit::seconds;
      ticks_per_second_ = ticks > 0 ? ticks : 1;
    } else if (says("first") || says("row") || says("frame")) {
      unit_ = Unit::rows;
    }
    return true;
  }

  void prepare_seconds() {
    if (stream_.rate == 0) {
      throw InputError(written_.front().where,
                       "these events are in seconds, but the stream has no rate; give its rows per second as "
                       "`rate`, or head the events first,last,label if they count rows");
    }
    follows_clock_ = stream_.times.are_seconds() && std::ranges::is_sorted(stream_.times.values);
    std::vector<double> lengths;
    for (const WrittenEvent& event : written_) {
      if (event.end > event.start) lengths.push_back(event.end - event.start);
    }
    if (lengths.size() == written_.size()) return;
    std::ranges::sort(lengths);
    const double length = lengths.empty() ? 1 : lengths[lengths.size() / 2];
    stream_.warnings.push_back(
        fmt::format("{}: {} only a point, and taken for the middle of {:.3g} s; mark where each "
                    "starts and ends for better results",
                    file_.text(), counted(written_.size() - lengths.size(), "event") + " marked by", length));
    const std::vector<WrittenEvent> points = written_;
    for (std::size_t at = 0; at < points.size(); ++at) {
      if (points[at].end > points[at].start) continue;
      const double point = points[at].start;
      const double earliest = at == 0 ? 0 : (points[at - 1].end + point) / 2;
      const double latest =
          at + 1 == points.size() ? std::max(point, seconds()) : (point + points[at + 1].start) / 2;
      written_[at].start = std::min(point, std::max(point - length / 2, earliest));
      written_[at].end = std::min(point + length / 2, latest);
    }
  }

  double seconds() const {
    const std::vector<double>& times = stream_.times.values;
    return follows_clock_ ? times.back() - times.front() + 1 / stream_.rate
                          : static_cast<double>(stream_.frames()) / stream_.rate;
  }

  /// The frame that starts nearest to this time. It may lie past the end.
  double frame_at(double time) const {
    if (!follows_clock_) return std::round(time * stream_.rate);
    const std::vector<double>& times = stream_.times.values;
    const double late = std::round(std::max(time - seconds(), 0.0) * stream_.rate);
    return late +
           static_cast<double>(std::ranges::lower_bound(times, times.front() + time - 0.5 / stream_.rate) -
                               times.begin());
  }

  Event in_frames(const WrittenEvent& event) const {
    const bool counts_rows = unit_ == Unit::rows;
    if (counts_rows && (event.start != std::floor(event.start) || event.end != std::floor(event.end)))
      throw InputError(
          event.where,
          "first and last count rows, so they must be whole; for seconds, head them start,end,label");
    const double first = counts_rows ? event.start : frame_at(event.start);
    const double last =
        std::max(first, counts_rows ? event.end - (gives_durations_ ? 1 : 0) : frame_at(event.end) - 1);
    const auto frames = static_cast<double>(stream_.frames());
    // A label that was dragged to the very end may reach into the last, partial frame.
    if (first >= frames || last >= frames + (counts_rows ? 0 : 2)) refuse_late(event);
    return {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(std::min(last, frames - 1)),
            event.label};
  }

  [[noreturn]] void refuse_late(const WrittenEvent& event) const {
    const std::string& name = stream_.items.front().origin;
    if (unit_ == Unit::rows) {
      throw InputError(
          event.where,
          fmt::format(
              "this event ends at {:.0f}, but the {} of {} are numbered 0..{}. Check that the "
              "files belong together; for other units, head the events start_s,end_s or start_ms,end_ms",
              event.end, stream_.is_unread_sound ? "frames of 20 ms" : "rows", name, stream_.frames() - 1));
    }
    throw InputError(
        event.where,
        fmt::format("this event ends at {:.10g} s, but {} lasts {:.10g} s. Check that the files belong "
                    "together; for other units, head the events first,last for frames or start_ms,end_ms",
                    event.end, name, seconds()));
  }

  /// Refuses an overlap, unless only rounding to frames has made it.
  void part_from(Event& before, const Event& event, std::size_t at) const {
    if (before.last < event.first) return;
    const bool is_slight = before.last == event.first && before.first < before.last;
    if (is_slight && unit_ == Unit::seconds) {
      --before.last;
      return;
    }
    throw InputError(
        written_[at].where,
        fmt::format(
            "this event overlaps the one on line {}, and a stream has one label at a time; {}",
            written_[at - 1].where.line,
            is_slight ? "`last` is a part of its event, so lower it by one" : "shorten or remove one"));
  }

  Location file_;
  Recordings& stream_;
  std::vector<WrittenEvent> written_;
  std::size_t start_ = 0;  ///< These three are columns.
  std::size_t end_ = 1;
  std::size_t label_ = 2;
  Unit unit_ = Unit::unstated;
  double ticks_per_second_ = 1;
  bool gives_durations_ = false;
  bool has_header_ = false;
  bool has_title_ = false;
  bool has_fractions_ = false;
  bool follows_clock_ = false;  ///< Seconds are looked up in the stream's column of times.
};

}  // namespace

std::vector<Event> read_events(const Node& path, Recordings& stream, Inputs& inputs) {
  const std::string file = path.as_path();
  return EventReader(file, stream).read(read_characters(inputs, file, path.where, most_event_bytes));
}

void join_labelled_runs(Recordings& stream, const Node* background, const std::string& path) {
  std::vector<std::string> idle{"", "0", "-", "none", "null", "nan", "na", "n/a", "background"};
  if (background != nullptr) {
    idle = {""};
    for (const Node& label : background->is_list() ? background->children : std::vector{*background})
      idle.push_back(label.is_null() ? "null" : lower_case(plain_label(label.as_text())));
  }
  std::vector<Event>& events = stream.events.emplace();
  for (const Recording& run : stream.items) {
    if (std::ranges::count(idle, lower_case(run.label)) == 0)
      events.push_back({run.first, run.first + run.size - 1, run.label});
  }
  if (events.size() == stream.items.size()) {
    stream.warnings.push_back(path +
                              ": every row is in an event; name the label of the other rows, as in "
                              "`events: {column: NAME, background: idle}`");
  }
  stream.items = {{0, stream.frames(), "", path}};
}

}  // namespace tapline
