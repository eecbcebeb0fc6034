#include "sim/patterns/array_channels.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "modules/core/text.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

bool describes_rows(const DecodedArray& array, std::size_t column) {
  const std::string& heading = array.layout.headings[column];
  return is_metadata_heading(heading) ||
         is_clock(heading, column_of(array, array.layout.headings.size(), column));
}

/// The caller pairs rows with answers and other arrays by position, so they cannot be reversed here.
void refuse_newest_first(const DecodedArray& array, const Location& where) {
  const std::vector<std::string>& headings = array.layout.headings;
  for (std::size_t column = 0; headings.size() > 1 && column < headings.size(); ++column) {
    if (!runs_backwards(headings[column], column_of(array, array.layout.headings.size(), column))) continue;
    throw InputError(where,
                     fmt::format("the times in {} fall, so the newest row comes first; sort the rows by "
                                 "that column, or drop it to keep their order",
                                 in_quotes(headings[column])));
  }
}

}  // namespace

std::string choose_channels(DecodedArray& array, const Encoding& learned, const Location& where) {
  const std::vector<std::string> headings = array.layout.headings = channel_names(array.layout.headings);
  if (headings.empty()) return "";
  std::vector<std::string> wanted = learned.channels;
  std::string missing = missing_heading(wanted, headings);
  // Numbers name no channel. They can only show that the same columns come in another order.
  if ((are_numbers(headings) || are_numbers(wanted)) &&
      (!missing.empty() || wanted.size() != headings.size())) {
    wanted.clear();
    missing.clear();
    if (are_numbers(headings)) {
      if (learned.pixels > 0) array.layout.headings.clear();
      return "";
    }
  }
  if (learned.legacy == 0 && !are_numbers(headings)) refuse_newest_first(array, where);
  std::vector<std::size_t> kept(headings.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::vector<std::string> left_out;
  if (!wanted.empty() && missing.empty()) {
    kept = find_headings(wanted, headings);
  } else if (headings.size() != learned.pixels) {
    std::erase_if(kept, [&](std::size_t column) {
      if (left_out.size() + 1 == headings.size() || !describes_rows(array, column)) return false;
      left_out.push_back(headings[column]);
      return true;
    });
  }
  // A lone channel cannot be taken for another, so its heading may differ.
  if (!missing.empty() && learned.channels.size() + kept.size() > 2)
    throw InputError(where, fmt::format("{}. The channels are {}", missing, abridged(learned.channels)));
  keep_columns(array, headings.size(), kept);
  array.layout.axes.back() = kept.size();
  array.layout.headings.clear();
  for (const std::size_t column : kept) array.layout.headings.push_back(headings[column]);
  if (left_out.empty()) return "";
  return fmt::format(
      "{}: these columns hold times, labels or row numbers, and are left out of the frames: {}", where.text(),
      abridged(left_out));
}

bool time_may_be_last(std::span<const double> recordings, std::size_t frames, std::size_t channels) {
  if (channels <= frames) return false;
  if (channels > 10 * frames) return true;
  // A signal changes less from one moment to the next than from one sensor to the next.
  double along_frames = 0;
  double along_channels = 0;
  for (std::size_t at = 0; at < recordings.size(); ++at) {
    if (at % channels == 0 || at / channels % frames == 0) continue;
    const double in_time = std::abs(recordings[at] - recordings[at - channels]);
    const double across = std::abs(recordings[at] - recordings[at - 1]);
    if (!std::isfinite(in_time + across)) continue;
    along_frames += in_time;
    along_channels += across;
  }
  return along_channels < 0.9 * along_frames;
}

}  // namespace tapline
