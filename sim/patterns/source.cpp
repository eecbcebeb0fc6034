#include "sim/patterns/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "topologies/config/text.hpp"

namespace tapline {

Shape checked_shape(std::uint64_t width, std::uint64_t height, const Location& where) {
  if (width == 0 || height == 0) {
    throw InputError(where, fmt::format("a frame of {}x{} has no pixels", width, height));
  }
  if (width > limits::frame_pixels / height) {
    throw InputError(where, fmt::format("a frame of {}x{} is past the limit of {} pixels", width, height,
                                        limits::frame_pixels));
  }
  return {width, height};
}

Shape shape_in(const Node& size) {
  std::string text = size.as_text();
  std::erase(text, ' ');
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string::npos) return {size.as_whole(1, limits::frame_pixels), 1};
  const auto width = number_in(text.substr(0, cross));
  const auto height = number_in(text.substr(cross + 1));
  if (!width || !height) {
    size.fail(
        fmt::format("expected width x height, such as 11x11, or a count of pixels; found '{}'", size.text));
  }
  return checked_shape(*width, *height, size.where);
}

std::string abridged(const std::vector<std::string>& items, std::size_t unlisted) {
  const std::size_t shown = std::min<std::size_t>(items.size(), abridged_items);
  const std::string text = joined({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)});
  const std::size_t more = items.size() - shown + unlisted;
  return more == 0 ? text : fmt::format("{} and {} more", text, more);
}

}  // namespace tapline
