#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/core/limits.hpp"
#include "sim/patterns/array.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/scale_fitter.hpp"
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

using Axes = std::span<const std::uint64_t>;

constexpr std::uint64_t most_channels = 4;

std::uint64_t product_of(Axes axes) {
  return std::accumulate(axes.begin(), axes.end(), std::uint64_t{1}, std::multiplies{});
}

/// The last axis runs along a row, and so do the colour channels that may follow it.
Shape picture_shape(Axes axes, const Location& where) {
  std::uint64_t width = axes.empty() ? 1 : axes.back();
  if (axes.size() >= 3 && width <= std::min(most_channels, axes.front())) width *= axes[axes.size() - 2];
  return checked_shape(width, product_of(axes) / width, where);
}

/// Whether the axes of one item are more than those of a picture and its colour channels.
bool is_video(Axes item) {
  if (item.size() == 3) return std::min(item.front(), item.back()) > most_channels;
  return item.size() > 3 && std::ranges::count_if(item, [](std::uint64_t length) { return length > 1; }) > 2;
}

[[noreturn]] void refuse_videos(Axes axes, const Location& where) {
  const Shape picture = picture_shape(axes.subspan(2), where);
  throw InputError(
      where,
      fmt::format(
          "an array of shape ({0}) may hold {1} films of {2} pictures. Set 'size: {3}x{4}' for one frame "
          "per picture, so that the first film is {{range: 0..{5}}}; or 'size: {3}x{6}' for one tall frame "
          "per film",
          fmt::join(axes, ", "), axes[0], axes[1], picture.width, picture.height, axes[1] - 1,
          picture.height * axes[1]));
}

/// Gives the raw numbers of whole frames in turn, row by row.
class FrameCursor {
 public:
  FrameCursor(const ArrayLayout& layout, const ByteStream& stream, std::size_t pixels, Location where)
      : stream_(stream),
        where_(std::move(where)),
        number_bytes_(layout.type.bytes),
        frame_bytes_(pixels * number_bytes_),
        total_bytes_(product_of(layout.axes) * number_bytes_) {
    if (!layout.first_axis_fastest || layout.axes.front() * number_bytes_ == total_bytes_) return;
    holder_ = std::make_shared<ByteStream>(stream_);
    block_ = holder_->take(total_bytes_ + 1);
    if (block_.size() < total_bytes_) fail_short();
    stream_ = ByteStream(block_.substr(total_bytes_));
    find_offsets(layout.axes);
  }

  /// Empty after the last frame.
  std::string_view next() {
    if (given_bytes_ == total_bytes_) {
      if (!stream_.take(1).empty()) throw InputError(where_, "the file holds more data than its header says");
      return {};
    }
    const std::string_view frames = holder_ ? next_gathered() : next_in_order();
    given_bytes_ += frames.size();
    return frames;
  }

 private:
  [[noreturn]] void fail_short() const {
    throw InputError(where_,
                     fmt::format("the file is cut short: its header claims {} frames, or {} bytes of data",
                                 total_bytes_ / frame_bytes_, total_bytes_));
  }

  void find_offsets(Axes axes) {
    offsets_ = {0};
    std::size_t stride = axes.front() * number_bytes_;
    for (std::size_t axis = 1; axis < axes.size(); stride *= axes[axis++]) {
      std::vector<std::size_t> finer;
      for (const std::size_t offset : offsets_) {
        for (std::size_t i = 0; i < axes[axis]; ++i) finer.push_back(offset + i * stride);
      }
      offsets_ = std::move(finer);
    }
    gathered_.resize(offsets_.size() * number_bytes_);
  }

  /// Reads in large blocks, and returns pieces small enough to stay in the cache when converted to doubles.
  std::string_view next_in_order() {
    constexpr std::size_t block_bytes = 1U << 19U;
    constexpr std::size_t piece_bytes = 1U << 10U;
    if (block_.empty()) {
      heartbeat();
      const std::size_t wanted =
          std::min(total_bytes_ - given_bytes_, (block_bytes / frame_bytes_ + 1) * frame_bytes_);
      block_ = stream_.take(wanted);
      if (block_.size() < wanted) fail_short();
    }
    const std::string_view frames = block_.substr(0, (piece_bytes / frame_bytes_ + 1) * frame_bytes_);
    block_.remove_prefix(frames.size());
    return frames;
  }

  std::string_view next_gathered() {
    heartbeat();
    const char* first = &block_[given_bytes_ / offsets_.size()];
    for (std::size_t byte = 0, step = number_bytes_; byte < step; ++byte) {
      char* const target = &gathered_[byte];
      for (std::size_t at = 0; const std::size_t offset : offsets_)
        target[step * at++] = first[offset + byte];
    }
    return gathered_;
  }

  ByteStream stream_;
  std::shared_ptr<ByteStream> holder_;  ///< Fortran's order needs all bytes at once; copies share them.
  Location where_;
  std::size_t number_bytes_;
  std::size_t frame_bytes_;
  std::size_t total_bytes_;
  std::size_t given_bytes_ = 0;
  std::string_view block_;
  std::vector<std::size_t> offsets_;  ///< In Fortran's order: where each number of the first item lies.
  std::string gathered_;
};

std::string as_setting(const Scale& scale) {
  return fmt::format("'scale: [{}, {}]'", scale.lowest(), scale.highest());
}

/// Whether a scale is a usual one for pictures, where full ink is 1, 255 or 65535.
bool is_for_pixels(const Scales& scales) {
  return scales == Scales{{0, 1}} || scales == Scales{{0, 255}} || scales == Scales{{0, 65535}};
}

/// Chooses the scale of an array's numbers, and makes its frames.
class FrameMaker {
 public:
  FrameMaker(const ArrayLayout& layout, const ByteStream& numbers, Shape shape, const FrameOptions& options,
             const Location& where)
      : type_(layout.type),
        start_(layout, numbers, shape.pixels(), where),
        options_(options),
        where_(where),
        count_(product_of(layout.axes) / shape.pixels()),
        result_{shape} {
    result_.frames.reserve(count_);
  }

  ArrayFrames make(FrameStore& store) {
    result_.scales = chosen_scales();
    if (holds_bytes() && result_.scales == Scales{Scale{}}) {
      FrameCursor cursor = start_;
      for (std::string_view raw = cursor.next(); !raw.empty(); raw = cursor.next())
        add_frames({reinterpret_cast<const std::uint8_t*>(raw.data()), raw.size()}, store);
    } else {
      scale_frames(store);
    }
    return std::move(result_);
  }

 private:
  using Values = std::vector<double>;

  bool holds_bytes() const { return type_.kind == 'u' && type_.bytes == 1; }

  std::string place_of(std::uint64_t position) const {
    if (options_.place_of) return options_.place_of(position);
    return fmt::format("{}: value {} of frame {}", where_.text(), position % result_.shape.pixels(),
                       position / result_.shape.pixels());
  }

  /// Calls `use(values, position of the first)` for each piece of the file, until it returns false.
  template <typename Use>
  void read_values(Use use) const {
    FrameCursor cursor = start_;
    Values values;
    std::uint64_t position = 0;
    for (std::string_view raw = cursor.next(); !raw.empty(); raw = cursor.next(), position += values.size()) {
      decode_numbers(type_, raw, values);
      if (!use(values, position)) return;
    }
  }

  void check_finite(const Values& values, std::uint64_t position) const {
    for (const double& value : values) {
      if (Scale{-largest_value, largest_value}.holds(value)) continue;
      throw InputError(fmt::format("{} is {}, which cannot be a pixel",
                                   place_of(position + (&value - values.data())), value));
    }
  }

  Extent find_extent() const {
    Extent extent;
    read_values([&](const Values& values, std::uint64_t position) {
      if (type_.kind == 'f') check_finite(values, position);
      extent.add(values);
      return !holds_bytes() || !extent.scale().is_identity();  // No later byte could call for scaling.
    });
    return extent;
  }

  Scales fitted_scales() const {
    ScaleFitter fitter({.pixels = result_.shape.pixels(),
                        .frames = count_,
                        .are_pictures = options_.are_pictures || result_.shape.height > 1,
                        .may_be_pixels = true,
                        .are_bytes = holds_bytes()});
    read_values([&](const Values& values, std::uint64_t position) {
      if (type_.kind == 'f') check_finite(values, position);
      return fitter.add(values);
    });
    return fitter.take_scales();
  }

  void refuse_other_units(const Scale& kept) const {
    const Scale own = options_.scales.implied ? *options_.scales.implied : find_extent().scale();
    if (own == kept || !is_for_pixels({own})) return;
    throw InputError(where_,
                     fmt::format("these values lie from 0 to {}, and the memory's from 0 to {}; set {} "
                                 "if their units differ, or {} if not",
                                 own.high, kept.high, as_setting(own), as_setting(kept)));
  }

  Scales chosen_scales() {
    const auto& [stated, kept, implied] = options_.scales;
    if (stated) {
      Scales scales = stated_scales(*stated, result_.shape.pixels());
      if (kept.scales.size() == 1 && scales.size() == 1 && kept.scales != scales) {
        result_.warnings.push_back(fmt::format("{}: this is read with {}, but the memory learned with {}",
                                               where_.text(), as_setting(scales[0]),
                                               as_setting(kept.scales[0])));
      }
      return scales;
    }
    if (kept.scales.size() > 1 && kept.scales.size() != result_.shape.pixels()) {
      throw InputError(where_, fmt::format("it has {} channels, but the memory learned {}",
                                           result_.shape.pixels(), kept.scales.size()));
    }
    if (is_for_pixels(kept.scales)) refuse_other_units(kept.scales.front());
    if (!kept.scales.empty()) return kept.scales;
    if (implied) return {*implied};
    // A memory of version 1 holds no scale. It learned at one that spans all the values of its file.
    return kept.legacy == 1 ? Scales{find_extent().scale()} : fitted_scales();
  }

  void add_frames(Pixels pixels, FrameStore& store) {
    const std::size_t size = result_.shape.pixels();
    for (std::size_t at = 0; at < pixels.size(); at += size)
      result_.frames.push_back(store.intern(pixels.subspan(at, size)));
  }

  void scale_frames(FrameStore& store) {
    const bool may_clip = options_.scales.stated || !options_.scales.kept.scales.empty();
    std::vector<std::uint8_t> pixels;
    read_values([&](const Values& values, std::uint64_t position) {
      if (may_clip) count_clipped(values, position);
      scale_values(result_.scales, values, pixels);
      add_frames(pixels, store);
      return true;
    });
    if (clipped_ > 0)
      result_.warnings.push_back(fmt::format("{}; values clipped in all: {}", first_clipped_, clipped_));
  }

  void count_clipped(const Values& values, std::uint64_t position) {
    const Scales& scales = result_.scales;
    std::size_t at = next_clipped(scales, values);
    if (at == values.size()) return;
    check_finite(values, position);
    if (clipped_ == 0) {
      first_clipped_ =
          fmt::format("{} is {} and is clipped to {}{}", place_of(position + at), values[at],
                      options_.scales.stated ? "" : "the memory's ", as_setting(scales[at % scales.size()]));
    }
    for (; at < values.size(); at = next_clipped(scales, values, at + 1)) ++clipped_;
  }

  NumberType type_;
  FrameCursor start_;
  const FrameOptions& options_;
  const Location& where_;
  std::uint64_t count_;
  ArrayFrames result_;
  std::uint64_t clipped_ = 0;
  std::string first_clipped_;
};

}  // namespace

Shape frame_shape(Axes axes, std::optional<Shape> size, const Location& where) {
  checked_count({.axes = {axes.begin(), axes.end()}}, where);
  const Axes item = axes.subspan(1);
  if (!size && is_video(item)) refuse_videos(axes, where);
  if (!size) return picture_shape(item, where);
  const std::uint64_t values = product_of(item);
  const bool cuts_series = values == 1 && axes[0] % size->pixels() == 0;
  const bool cuts_videos = item.size() >= 3 && product_of(item.subspan(1)) == size->pixels();
  if (values == size->pixels() || cuts_series || cuts_videos) return *size;
  throw InputError(
      where, fmt::format("the file has {} rows of {} values, which do not fit 'size: {}x{}' ({} pixels)",
                         axes[0], values, size->width, size->height, size->pixels()));
}

void read_numbers(const ArrayLayout& layout, const ByteStream& numbers, const Location& where,
                  const std::function<void(const std::vector<double>&)>& use) {
  const std::uint64_t count = checked_count(layout, where);
  FrameCursor cursor(layout, numbers, count / layout.axes.front(), where);
  std::vector<double> values;
  for (std::string_view raw = cursor.next(); !raw.empty(); raw = cursor.next()) {
    decode_numbers(layout.type, raw, values);
    use(values);
  }
}

ArrayFrames intern_array(const ArrayLayout& layout, const ByteStream& numbers, const FrameOptions& options,
                         FrameStores& stores, const Location& where) {
  const std::uint64_t count = checked_count(layout, where);
  const Shape shape = frame_shape(layout.axes, options.size, where);
  if (const std::uint64_t frames = count / shape.pixels(); frames > limits::sequence_frames) {
    throw InputError(where,
                     fmt::format("{} frames are past the limit of {}", frames, limits::sequence_frames));
  }
  return FrameMaker(layout, numbers, shape, options, where).make(stores.of_size(shape.pixels()));
}

}  // namespace tapline
