#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "modules/core/limits.hpp"
#include "sim/patterns/array.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/shapes.hpp"

namespace tapline {
namespace {

/// The count of numbers, once it is known to be within the limit.
std::uint64_t checked_count(const ArrayLayout& layout, const Location& where) {
  if (layout.axes.empty() || std::ranges::count(layout.axes, 0) > 0) {
    throw InputError(where, "the file holds no frames");
  }
  std::uint64_t count = 1;
  for (const std::uint64_t length : layout.axes) {
    if (length > limits::data_bytes / layout.type.bytes / count) {
      throw InputError(
          where, fmt::format("the header claims more data than the limit of {} bytes", limits::data_bytes));
    }
    count *= length;
  }
  return count;
}

/// The last axis runs along a row, and so do the colour channels that may follow it.
Shape shape_of_axes(std::vector<std::uint64_t> axes, std::uint64_t pixels, const Location& where) {
  constexpr std::uint64_t most_channels = 4;
  axes.erase(axes.begin());
  std::uint64_t width = axes.empty() ? 1 : axes.back();
  if (axes.size() >= 3 && width <= std::min(most_channels, axes.front())) width *= axes[axes.size() - 2];
  return checked_shape(width, pixels / width, where);
}

Shape frame_shape(const ArrayLayout& layout, std::uint64_t count, std::optional<Shape> size,
                  const Location& where) {
  const std::uint64_t pixels = count / layout.axes.front();
  if (!size) return shape_of_axes(layout.axes, pixels, where);
  if (pixels == size->pixels() || (pixels == 1 && count % size->pixels() == 0)) return *size;
  throw InputError(
      where, fmt::format("the file has {} rows of {} values, which do not fit 'size: {}x{}' ({} pixels)",
                         layout.axes.front(), pixels, size->width, size->height, size->pixels()));
}

/// Gives the raw numbers of each frame in turn, row by row.
class FrameCursor {
 public:
  FrameCursor(const ArrayLayout& layout, const ByteStream& stream, std::size_t frames, std::size_t pixels,
              Location where)
      : stream_(stream),
        where_(std::move(where)),
        item_bytes_(layout.type.bytes),
        frame_bytes_(pixels * item_bytes_),
        frames_(frames) {
    const std::strong_ordering held = stream_.compare_rest(frames_ * frame_bytes_);
    if (std::is_lt(held)) fail_short();
    if (std::is_gt(held)) fail_long();
    if (!layout.first_axis_fastest || layout.axes.front() != frames) return;
    find_offsets(layout.axes);
    whole_ = std::make_shared<ByteStream>(stream_);
    stream_ = ByteStream(whole_->take(frames_ * frame_bytes_ + 1));
  }

  /// Empty after the last frame.
  std::string_view next() {
    if (position_ == frames_) {
      if (!stream_.take(1).empty()) fail_long();
      return {};
    }
    return offsets_.empty() ? next_in_order() : next_gathered();
  }

 private:
  [[noreturn]] void fail_long() const {
    throw InputError(where_, "the file holds more data than its header says");
  }

  [[noreturn]] void fail_short() const {
    throw InputError(where_,
                     fmt::format("the file is cut short: its header claims {} frames, or {} bytes of data",
                                 frames_, frames_ * frame_bytes_));
  }

  void find_offsets(const std::vector<std::uint64_t>& axes) {
    offsets_ = {0};
    std::size_t stride = frames_ * item_bytes_;
    for (std::size_t axis = 1; axis < axes.size(); stride *= axes[axis++]) {
      std::vector<std::size_t> finer;
      for (const std::size_t offset : offsets_) {
        for (std::size_t i = 0; i < axes[axis]; ++i) finer.push_back(offset + i * stride);
      }
      offsets_ = std::move(finer);
    }
    gathered_.resize(frame_bytes_);
  }

  void read_block(std::size_t frames) {
    block_ = stream_.take(frames * frame_bytes_);
    if (block_.size() < frames * frame_bytes_) fail_short();
  }

  std::string_view next_in_order() {
    constexpr std::size_t block_bytes = 1U << 19U;
    if (block_.empty()) read_block(std::min(frames_ - position_, block_bytes / frame_bytes_ + 1));
    const std::string_view frame = block_.substr(0, frame_bytes_);
    block_.remove_prefix(frame_bytes_);
    ++position_;
    return frame;
  }

  std::string_view next_gathered() {
    if (block_.empty()) read_block(frames_);
    const char* first = &block_[position_++ * item_bytes_];
    for (std::size_t byte = 0, step = item_bytes_; byte < step; ++byte) {
      char* const target = &gathered_[byte];
      for (std::size_t at = 0; const std::size_t offset : offsets_)
        target[step * at++] = first[offset + byte];
    }
    return gathered_;
  }

  ByteStream stream_;
  std::shared_ptr<ByteStream> whole_;  ///< Fortran's order needs all bytes at once; copies share them.
  Location where_;
  std::size_t item_bytes_;
  std::size_t frame_bytes_;
  std::size_t frames_;
  std::size_t position_ = 0;
  std::string_view block_;
  std::vector<std::size_t> offsets_;  ///< In Fortran's order: where each pixel of frame 0 lies.
  std::string gathered_;
};

bool is_byte(NumberType type) { return type.kind == 'u' && type.bytes == 1; }

void check_values(const std::vector<double>& values, Patterns::Scaling bounds, std::string_view fault,
                  std::size_t frame, const Location& where) {
  for (const double& value : values) {
    if (value >= bounds.low && value <= bounds.high) continue;
    throw InputError(where, fmt::format("value {} of frame {} is {}, which {}", &value - values.data(), frame,
                                        value, fault));
  }
}

std::optional<Patterns::Scaling> find_scaling(FrameCursor cursor, NumberType type, const Location& where) {
  Extent extent;
  std::vector<double> values;
  std::size_t frame = 0;
  for (std::string_view raw = cursor.next(); !raw.empty(); raw = cursor.next(), ++frame) {
    decode_numbers(type, raw, values);
    if (type.kind == 'f')
      check_values(values, {-largest_value, largest_value}, "cannot be a pixel", frame, where);
    extent.add(values);
    if (is_byte(type) && !extent.scaling()) break;  // No later byte could call for scaling.
  }
  return extent.scaling();
}

void scale_values(const std::vector<double>& values, Patterns::Scaling scaling,
                  std::vector<std::uint8_t>& pixels) {
  const double span = scaling.high - scaling.low;
  std::ranges::transform(values, pixels.begin(), [=](double value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround costs a call a pixel
    return static_cast<std::uint8_t>((value - scaling.low) * 255 / span + 0.5);
  });
}

}  // namespace

ArrayFrames intern_array(const ArrayLayout& layout, const ByteStream& numbers, const FrameOptions& options,
                         FrameStores& stores, const Location& where) {
  const std::uint64_t count = checked_count(layout, where);
  ArrayFrames result{frame_shape(layout, count, options.size, where), {}, options.scale};
  std::vector<std::uint8_t> pixels(result.shape.pixels());
  const std::size_t frames = count / pixels.size();

  if (frames > limits::sequence_frames) {
    throw InputError(where,
                     fmt::format("{} frames are past the limit of {}", frames, limits::sequence_frames));
  }
  FrameCursor cursor(layout, numbers, frames, pixels.size(), where);
  if (!options.scale) result.scaling = find_scaling(cursor, layout.type, where);

  FrameStore& store = stores.of_size(pixels.size());
  std::vector<double> values;
  for (std::string_view raw = cursor.next(); !raw.empty(); raw = cursor.next()) {
    if (is_byte(layout.type) && !result.scaling) {
      result.frames.push_back(store.intern({reinterpret_cast<const std::uint8_t*>(raw.data()), raw.size()}));
      continue;
    }
    decode_numbers(layout.type, raw, values);
    if (options.scale)
      check_values(values, *options.scale, "lies outside 'scale'", result.frames.size(), where);
    scale_values(values, result.scaling.value_or(Patterns::Scaling{0, 255}), pixels);
    result.frames.push_back(store.intern(pixels));
  }
  return result;
}

}  // namespace tapline
