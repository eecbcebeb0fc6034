#include "sim/patterns/shapes.hpp"

#include <fmt/format.h>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/name_table.hpp"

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
    size.fail(fmt::format("expected width x height, such as 11x11, or a count of pixels; found {}",
                          in_quotes(size.text)));
  }
  return checked_shape(*width, *height, size.where);
}

}  // namespace tapline
