#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recordings.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/text_files.hpp"

namespace tapline {
namespace {

/// Removes the text up to the first of the marks, and that mark. Returns the text, trimmed.
std::string_view take_until(std::string_view& rest, std::string_view marks) {
  const std::size_t end = marks.size() == 1 ? rest.find(marks[0]) : rest.find_first_of(marks);
  const std::string_view taken = rest.substr(0, end);
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return trimmed(taken);
}

/// After `@data`, a line is a recording: `1,2,3:4,5,6:label` has two channels.
class SeriesReader {
 public:
  explicit SeriesReader(const std::string& path) : where_(Location::in(path)) {}

  Recordings read(std::string_view text) {
    bool in_data = false;
    while (!text.empty()) {
      const std::string_view line = take_until(text, "\n");
      ++where_.line;
      if (line.empty() || line[0] == '#' || line[0] == '%') continue;
      if (in_data) {
        read_recording(line);
      } else if (lower_case(line) == "@data") {
        in_data = true;
      } else if (line[0] == '@') {
        read_tag(line);
      }
    }
    where_.line = 0;
    if (!in_data) fail("there is no line `@data`, so this is not a .ts file of the UCR or UEA archive");
    if (result_.items.empty()) fail("no recording follows `@data`");
    if (filled_ > 0) {
      result_.warnings.push_back(
          fmt::format("{}: a value is missing, and is filled in from its neighbours; missing in all: {}",
                      first_filled_, filled_));
    }
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where_, cause); }

  void read_tag(std::string_view line) {
    std::string tag = lower_case(take_until(line, " \t"));
    std::erase(tag, '_');  // Some releases of sktime write `@class_label`.
    line = trimmed(line);
    const std::string value = lower_case(take_until(line, " \t"));
    if (tag == "@timestamps" && value == "true")
      fail("values with time stamps are not read; resample them evenly");
    if (tag == "@targetlabel" && value == "true")
      fail("this file has a number for each recording, and no classes");
    if (tag == "@dimensions") channels_ = number_from<std::size_t>(value);
    if (tag == "@serieslength") length_ = number_from<std::size_t>(value);
    if (tag == "@equallength") lengths_are_equal_ = value == "true";
    if (tag != "@classlabel") return;
    has_labels_ = value == "true";
    while (has_labels_ && !line.empty()) {
      const std::string label = plain_label(take_until(line, " \t"));
      if (!label.empty()) classes_.emplace(lower_case(label), label);
      if (!label.empty()) classes_.insert_or_assign(label, label);
    }
  }

  /// Removes the label from the end of the line, and returns it as the header spells it.
  std::string take_label(std::string_view& line) const {
    const std::size_t colon = line.rfind(':');
    std::string label = colon == std::string_view::npos ? "" : plain_label(line.substr(colon + 1));
    if (label.empty()) fail("expected the values, a colon and the class");
    line = line.substr(0, colon);
    if (classes_.empty() && label.find(',') != std::string::npos) {
      fail(fmt::format("the class {} looks like a channel; if there are no classes, add `@classLabel false`",
                       in_quotes(label)));
    }
    if (classes_.empty()) return label;
    const auto known = classes_.find(classes_.contains(label) ? label : lower_case(label));
    if (known == classes_.end())
      fail(fmt::format("the class {} is not among those of `@classLabel`", in_quotes(label)));
    return known->second;
  }

  std::vector<double> read_channel(std::string_view text) const {
    std::vector<double> values;
    while (!text.empty()) {
      const std::string_view spelled = take_until(text, ",");
      const Cell cell = read_cell(spelled, '.');
      const bool is_missing =
          spelled == "?" || (cell.kind != CellKind::number && lower_case(spelled) == "nan");
      if (!is_missing && (cell.kind != CellKind::number || std::abs(cell.value) > largest_value))
        fail(fmt::format("value {} is {}; expected a number, or ? for none", values.size() + 1,
                         in_quotes(spelled)));
      values.push_back(is_missing ? std::nan("") : cell.value);
    }
    if (lengths_are_equal_ && length_ && values.size() != length_)
      fail(fmt::format("a channel has {} values, but `@seriesLength` is {}", values.size(), *length_));
    while (!values.empty() && std::isnan(values.back())) values.pop_back();
    if (values.empty()) fail("a channel has no values");
    return values;
  }

  /// Draws a straight line across each gap, and repeats the nearest value at the ends.
  void fill(std::vector<double>& values, std::size_t length) {
    values.resize(length, std::nan(""));
    for (std::size_t at = 0, next = 0; at < length; ++at) {
      if (!std::isnan(values[at])) continue;
      for (next = std::max(next, at); next < length && std::isnan(values[next]);) ++next;
      const double before = values[at == 0 ? next : at - 1];
      values[at] =
          next == length ? before : before + (values[next] - before) / static_cast<double>(next - at + 1);
      if (filled_++ == 0) first_filled_ = where_.text();
    }
  }

  void read_recording(std::string_view line) {
    const std::size_t written = line.size();
    std::string label = has_labels_ ? take_label(line) : "";
    std::vector<std::vector<double>> channels;
    std::size_t length = 0;
    while (!line.empty())
      length = std::max(length, channels.emplace_back(read_channel(take_until(line, ":"))).size());
    if (!channels_) channels_ = channels.size();
    if (channels.size() != channels_)
      fail(fmt::format("this recording has {} channels; expected {}", channels.size(), *channels_));
    result_.shape = checked_shape(channels.size(), 1, where_);
    constexpr std::size_t most_values_per_byte = 16;
    if (length * channels.size() > most_values_per_byte * written) {
      fail(fmt::format(
          "the longest of these {} channels has {} values, and nearly all of the others' are missing",
          channels.size(), length));
    }
    for (std::vector<double>& channel : channels) fill(channel, length);
    for (std::size_t at = 0; at < length; ++at) {
      for (const std::vector<double>& channel : channels) append_number(result_.numbers, channel[at]);
    }
    result_.close(std::move(label), where_.text());
  }

  Location where_;
  bool has_labels_ = true;
  std::map<std::string, std::string> classes_;  ///< By their spelling, and by that in lower case.
  std::optional<std::size_t> channels_;
  std::optional<std::size_t> length_;
  bool lengths_are_equal_ = false;
  std::uint64_t filled_ = 0;
  std::string first_filled_;
  Recordings result_;
};

Recordings read_series_file(const FileRequest& request) {
  return SeriesReader(request.path)
      .read(read_characters(request.inputs, request.path, request.named_at(), limits::data_bytes));
}

}  // namespace

/// The `.ts` of the UCR and UEA archives.
FileFormat series_format() {
  return {.claims = [](const std::string& path) { return has_extension(path, {".ts"}, true); },
          .keys = {"file", "scale"},
          .read_recordings = read_series_file};
}

}  // namespace tapline
