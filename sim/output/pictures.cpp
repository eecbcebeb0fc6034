#include "sim/output/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/output/thumbnail.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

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
  const auto [width, height] = picture.shape;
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

Tile tile_of(const Strip& strip, const Still& still, const Terminal& terminal) {
  constexpr std::size_t widest_label = 16;
  const std::string title = &still == strip.stills.data() ? strip.title : "";
  const std::string label =
      still.left_out > 0 ? fmt::format("…{} more", with_commas(still.left_out)) : still.label;
  Tile tile;
  if (still.left_out == 0) {
    const Pixels pixels = still.frame == no_frame ? Pixels{} : strip.patterns->frames()[still.frame];
    const Thumbnail picture = terminal_thumbnail(pixels, strip.patterns->shape(), terminal);
    tile = {.width = picture.shape.width, .lines = picture_lines(picture, terminal.colour)};
  }
  const std::size_t width = std::max({tile.width, title.size(), std::min(width_of(label), widest_label)});
  for (std::string& line : tile.lines) line.append(width - tile.width, ' ');
  tile.width = width;
  tile.title = padded(title, width);
  tile.label = padded(cut_to(label, width), width);
  if (still.wrong) tile.label = terminal.styled(Style::bad, tile.label);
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

std::size_t pictures_in_a_row(Shape shape, const Terminal& terminal) {
  return (terminal.columns - margin + between_tiles) /
         (terminal_thumbnail({}, shape, terminal).shape.width + between_tiles);
}

std::string draw_strips(const std::vector<Strip>& strips, const Terminal& terminal) {
  std::string text;
  std::vector<Tile> row;
  std::size_t used = margin;
  for (const Strip& strip : strips) {
    for (const Still& still : strip.stills) {
      Tile tile = tile_of(strip, still, terminal);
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
