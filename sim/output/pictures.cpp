#include "sim/output/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "modules/core/text.hpp"
#include "modules/core/units.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

std::set<std::size_t> positions_kept(const Abridgement& cut) {
  std::set<std::size_t> kept;
  std::size_t head = cut.length;
  if (cut.length > cut.most) {
    kept.insert(cut.length - 1);
    if (cut.focus) kept.insert({std::max<std::size_t>(*cut.focus, 1) - 1, *cut.focus});
    // The marker for omitted frames takes up one position too.
    head = std::max(cut.most, kept.size() + 2) - kept.size() - 1;
  }
  for (std::size_t position = 0; position < head; ++position) kept.insert(position);
  return kept;
}

constexpr std::size_t margin = 2;
constexpr std::size_t between_tiles = 2;
constexpr std::size_t widest_picture = 32;

/// A picture with its title above and its label below. Every line takes `width` columns.
struct Tile {
  std::size_t width = 0;
  std::string title{};
  std::vector<std::string> lines{};
  std::string label{};
};

Thumbnail terminal_thumbnail(Pixels pixels, Shape shape, const Terminal& terminal) {
  return thumbnail_of(pixels, shape, std::min(widest_picture, terminal.columns - margin - between_tiles));
}

/// Two pixels, one above the other, in the greys of the 256-colour palette. The darkest are left unused, so
/// that a frame stands out from a black window.
std::string coloured_cell(unsigned upper, std::optional<unsigned> lower) {
  const auto grey = [](unsigned pixel) { return 235 + (pixel * 20 + 127) / 255; };
  return fmt::format("\x1b[38;5;{};{}m▀", grey(upper), lower ? fmt::format("48;5;{}", grey(*lower)) : "49");
}

std::string_view plain_cell(unsigned upper, unsigned lower, bool binary) {
  constexpr std::array<std::string_view, 4> halves{" ", "▄", "▀", "█"};
  constexpr std::array<std::string_view, 5> shades{" ", "░", "▒", "▓", "█"};
  return binary ? halves.at((upper & 2U) | (lower & 1U)) : shades.at((upper + lower + 63) * 4 / 510);
}

std::vector<std::string> picture_lines(const Thumbnail& picture, bool colour) {
  const std::size_t width = picture.shape.width;
  const std::size_t height = picture.shape.height;
  const bool binary = std::ranges::all_of(picture.pixels, [](unsigned pixel) { return pixel % 255 == 0; });
  std::vector<std::string> lines;
  for (std::size_t row = 0; row < height; row += 2) {
    std::string& line = lines.emplace_back();
    for (std::size_t at = row * width; at < (row + 1) * width; ++at) {
      std::optional<unsigned> lower;
      if (row + 1 < height) lower = picture.pixels[at + width];
      if (colour) {
        line += coloured_cell(picture.pixels[at], lower);
      } else {
        line += plain_cell(picture.pixels[at], lower.value_or(0), binary);
      }
    }
    if (colour) line += "\x1b[0m";
  }
  return lines;
}

Tile tile_of(const Strip& strip, const StripFrame& shown, const Terminal& terminal) {
  constexpr std::size_t widest_label = 16;
  const std::string title = &shown == strip.frames.data() ? strip.title : "";
  const std::string label =
      shown.left_out > 0 ? fmt::format("…{} more", with_commas(shown.left_out)) : shown.label;
  Tile tile;
  if (shown.left_out == 0) {
    const Pixels pixels = shown.frame == no_frame ? Pixels{} : strip.patterns->frames()[shown.frame];
    const Thumbnail picture = terminal_thumbnail(pixels, strip.patterns->shape(), terminal);
    tile = {.width = picture.shape.width, .lines = picture_lines(picture, terminal.colour)};
  }
  const std::size_t width = std::max({tile.width, title.size(), std::min(width_of(label), widest_label)});
  for (std::string& line : tile.lines) line.append(width - tile.width, ' ');
  tile.width = width;
  tile.title = padded(title, width);
  tile.label = padded(cut_to(label, width), width);
  if (shown.wrong) tile.label = terminal.styled(Style::bad, tile.label);
  return tile;
}

std::string side_by_side(const std::vector<Tile>& tiles, const Terminal& terminal) {
  std::size_t height = 0;
  for (const Tile& tile : tiles) height = std::max(height, tile.lines.size());
  std::vector<std::string> lines(height + 2, std::string(margin, ' '));
  for (const Tile& tile : tiles) {
    lines.front() += tile.title;
    for (std::size_t row = 0; row < height; ++row) {
      lines[row + 1] += row < tile.lines.size() ? tile.lines[row] : std::string(tile.width, ' ');
    }
    lines.back() += tile.label;
    for (std::string& line : lines) line.append(between_tiles, ' ');
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  std::string text = lines.front().empty() ? "" : terminal.styled(Style::faint, lines.front()) + "\n";
  for (const std::string& line : std::span{lines}.subspan(1)) text.append(line).push_back('\n');
  return text;
}

}  // namespace

Thumbnail thumbnail_of(Pixels pixels, Shape shape, std::size_t longest_side) {
  constexpr std::size_t longest_row = 16;
  if (shape.height == 1 && shape.width > longest_row) {
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(shape.width))));
    shape = {side, ceil_div(shape.width, side)};
  }
  const std::size_t scale = ceil_div(std::max(shape.width, shape.height), longest_side);
  const Shape small{ceil_div(shape.width, scale), ceil_div(shape.height, scale)};
  if (scale == 1 && pixels.size() == small.pixels()) return {small, {pixels.begin(), pixels.end()}};
  std::vector<std::size_t> sums(small.pixels());
  std::vector<std::size_t> counts(small.pixels());
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const std::size_t cell = at / shape.width / scale * small.width + at % shape.width / scale;
    sums[cell] += pixels[at];
    ++counts[cell];
  }
  Thumbnail thumbnail{small, std::vector<std::uint8_t>(small.pixels())};
  std::ranges::transform(sums, counts, thumbnail.pixels.begin(), [](std::size_t sum, std::size_t count) {
    return static_cast<std::uint8_t>(count == 0 ? 0 : sum / count);
  });
  return thumbnail;
}

std::string Strip::text() const {
  std::vector<std::string> labels;
  labels.reserve(frames.size());
  for (const StripFrame& shown : frames) labels.push_back(shown.label);
  return labels.empty() ? "(nothing)" : joined(labels, " ");
}

Strip make_strip(std::string title, const Patterns& patterns, std::size_t size, const Abridgement& cut,
                 const std::function<StripFrame(std::size_t)>& frame_at) {
  Strip strip{std::move(title), &patterns};
  std::size_t next = 0;
  const auto skip_to = [&](std::size_t position) {
    if (position == next + 1) strip.frames.push_back(frame_at(next));
    if (position > next + 1) strip.frames.push_back({.label = "…", .left_out = position - next});
  };
  for (const std::size_t position : positions_kept(cut)) {
    if (position >= size) break;
    skip_to(position);
    strip.frames.push_back(frame_at(position));
    next = position + 1;
  }
  skip_to(size);
  return strip;
}

std::size_t pictures_in_a_row(Shape shape, const Terminal& terminal) {
  return (terminal.columns - margin + between_tiles) /
         (terminal_thumbnail({}, shape, terminal).shape.width + between_tiles);
}

std::string draw_strips(const std::vector<Strip>& strips, const Terminal& terminal) {
  std::string text;
  std::vector<Tile> row;
  std::size_t used = margin;
  for (const Strip& strip : strips) {
    for (const StripFrame& shown : strip.frames) {
      Tile tile = tile_of(strip, shown, terminal);
      if (!row.empty() && used + tile.width > terminal.columns) {
        text += side_by_side(row, terminal);
        row.clear();
        used = margin;
      }
      used += tile.width + between_tiles;
      row.push_back(std::move(tile));
    }
  }
  return row.empty() ? text : text + side_by_side(row, terminal);
}

}  // namespace tapline
