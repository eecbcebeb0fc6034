#include "sim/session/converter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/core/limits.hpp"
#include "sim/patterns/array_channels.hpp"

namespace tapline {
namespace {

constexpr NumberType byte_type{'u', 1};
constexpr NumberType double_type{'f', sizeof(double)};

bool same_type(NumberType a, NumberType b) { return a.kind == b.kind && a.bytes == b.bytes; }

/// An empty string with that capacity. Without huge pages, filling a large one is mostly page faults.
std::string with_room(std::size_t size) {
  std::string bytes;
  bytes.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2U << 20U;
  void* start = bytes.data();
  if (std::align(huge_page, huge_page, start, size) != nullptr)
    ::madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);  // Only advice, so it may fail.
#endif
  return bytes;
}

[[noreturn]] void refuse(const ArrayView& array, std::string_view cause) {
  throw InputError(Location::in(array.name), cause);
}

/// What the real numbers of an array span, but for gaps. Refuses any that cannot be a pixel.
Scale checked_span(const ArrayView& array, bool allow_gaps) {
  Scale span{largest_value, -largest_value};
  std::vector<double> values;
  const auto is_usable = [](double value) { return Scale{-largest_value, largest_value}.holds(value); };
  for (std::size_t position = 0; position < array.frames(); ++position) {
    heartbeat();
    decode_numbers(array.layout.type, array.frame(position).bytes, values);
    const auto bad = std::ranges::find_if_not(values, is_usable);
    if (bad == values.end()) {
      const auto [low, high] = std::ranges::minmax(values);
      span = {std::min(span.low, low), std::max(span.high, high)};
    } else if (!array.is_gap(position)) {
      refuse(array, fmt::format("value {} of frame {} is {}, which cannot be a pixel{}", bad - values.begin(),
                                position, *bad,
                                allow_gaps && std::isnan(*bad) ? "; in a gap, every value is NaN" : ""));
    } else if (!allow_gaps) {
      refuse(array, fmt::format("frame {} is NaN, and a sequence to learn cannot have a gap", position));
    }
  }
  return span;
}

void add_channels(const ArrayView& array, std::vector<Extent>& extents) {
  std::vector<double> frame;
  std::vector<double> value(1);
  for (std::size_t position = 0; position < array.frames(); ++position) {
    heartbeat();
    decode_numbers(array.layout.type, array.frame(position).bytes, frame);
    extents.resize(frame.size());
    for (std::size_t channel = 0; channel < frame.size(); ++channel) {
      value.front() = frame[channel];
      extents[channel].add(value);
    }
  }
}

/// Twice as wide. Where there is a tail, only that grows.
void widen(Scale& scale) {
  const double margin = (scale.high - scale.low) / 2;
  const double tail_margin = (scale.highest() - scale.lowest()) / 2;
  scale.least ? * scale.least -= tail_margin : scale.low -= margin;
  scale.greatest ? * scale.greatest += tail_margin : scale.high += margin;
}

bool covers(const Scales& wide, const Scales& narrow, std::size_t pixels) {
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    const Scale inner = scale_of(narrow, pixel);
    if (!scale_of(wide, pixel).holds(inner.lowest()) || !scale_of(wide, pixel).holds(inner.highest()))
      return false;
  }
  return true;
}

/// The nearest number of that type.
template <typename Number>
Number nearest(double value) {
  using Limits = std::numeric_limits<Number>;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::lowest())) return Limits::lowest();
  return static_cast<Number>(Limits::is_integer ? std::round(value) : value);
}

template <typename Number>
void write_frames_as(std::string& bytes, const Sequence& frames, const FrameStore& store,
                     const Scales& scales) {
  const auto append = [&](const auto& row) {
    bytes.append(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(Number));
  };
  using Stored = std::conditional_t<std::is_same_v<Number, bool>, std::uint8_t, Number>;
  const auto number_for = [&](std::size_t pixel, std::size_t level) {
    return static_cast<Stored>(nearest<Number>(scale_of(scales, pixel).value(static_cast<double>(level))));
  };
  std::array<Stored, 256> by_level{};
  const bool uses_table = scales.size() == 1 && frames.size() * store.pixels() > by_level.size();
  const bool are_pixels = std::is_same_v<Number, std::uint8_t> && scales == Scales{Scale{}};
  for (std::size_t level = 0; uses_table && !are_pixels && level < by_level.size(); ++level)
    by_level[level] = number_for(0, level);

  bytes = with_room(frames.size() * store.pixels() * sizeof(Number));
  std::vector<Stored> row(store.pixels());
  for (const FrameId frame : frames) {
    const Pixels pixels = frame == no_frame ? Pixels{} : store[frame];
    if (pixels.empty()) {
      std::ranges::fill(row, std::numeric_limits<Stored>::quiet_NaN());  // It is 0 for whole numbers.
    } else if (are_pixels) {
      append(pixels);
      continue;
    } else if (uses_table) {
      std::ranges::transform(pixels, row.begin(), [&](std::uint8_t level) { return by_level[level]; });
    } else {
      for (std::size_t pixel = 0; pixel < row.size(); ++pixel) row[pixel] = number_for(pixel, pixels[pixel]);
    }
    append(row);
  }
}

template <typename... Candidates>
auto writer_of_width(std::size_t bytes) {
  decltype(&write_frames_as<double>) chosen = nullptr;
  ((chosen = sizeof(Candidates) == bytes ? write_frames_as<Candidates> : chosen), ...);
  if (chosen == nullptr) throw std::logic_error("no type of number has that width");
  return chosen;
}

auto writer_for(NumberType type) {
  if (type.kind == 'u')
    return writer_of_width<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type.bytes);
  if (type.kind == 'i')
    return writer_of_width<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.bytes);
  return writer_of_width<bool, float, double>(type.bytes);
}

}  // namespace

Numbers ArrayView::numbers() const { return {layout.type.kind == 'b' ? byte_type : layout.type, bytes}; }

Numbers ArrayView::frame(std::size_t position) const {
  const std::size_t size = bytes.size() / frames();
  return {numbers().type, bytes.substr(position * size, size)};
}

bool ArrayView::is_gap(std::size_t position) const {
  if (layout.type.kind != 'f') return false;
  const Numbers all = frame(position);
  thread_local std::vector<double> value;
  for (std::size_t at = 0; at < all.size(); ++at) {
    decode_numbers(all.type, all.part(at, 1).bytes, value);
    if (!std::isnan(value.front())) return false;
  }
  return true;
}

ArrayView ArrayView::without_padding() const {
  frame_shape();
  ArrayView cut = *this;
  while (cut.frames() > 1 && cut.is_gap(cut.frames() - 1)) {
    cut.bytes.remove_suffix(bytes.size() / frames());
    --cut.layout.axes.front();
  }
  return cut;
}

ArrayView ArrayView::by_headings(const Encoding& learned, std::vector<std::string>& warnings) const {
  if (layout.headings.empty() || layout.headings == learned.channels || bytes.empty()) return *this;
  DecodedArray array{layout, std::string{bytes}};
  array.layout.type = numbers().type;
  if (std::string warning = choose_channels(array, learned, Location::in(name)); !warning.empty())
    warnings.push_back(std::move(warning));
  array.layout.type = layout.type;
  const auto own = std::make_shared<const std::string>(std::move(array.bytes));
  return {std::move(array.layout), *own, name, own};
}

ArrayView ArrayView::copy() const {
  const auto own = std::make_shared<const std::string>(bytes);
  return {layout, *own, name, own};
}

Shape ArrayView::frame_shape() const {
  if (layout.axes.empty()) refuse(*this, "expected an array whose first axis is time, found a single number");
  if (bytes.empty()) refuse(*this, "the sequence is empty");
  if (frames() > limits::sequence_frames || bytes.size() > limits::data_bytes) {
    refuse(*this, fmt::format("the data is past the limit of {} frames or {} bytes", limits::sequence_frames,
                              limits::data_bytes));
  }
  constexpr std::size_t most_axes = 4;  // Time, height, width and colour.
  constexpr std::size_t most_colours = 4;
  if (layout.axes.size() > most_axes ||
      (layout.axes.size() == most_axes && std::min(layout.axes[1], layout.axes[3]) > most_colours)) {
    refuse(*this, fmt::format("expected one sequence, of shape (time,), (time, channels) or (time, height, "
                              "width), found ({}); give several sequences one at a time",
                              fmt::join(layout.axes, ", ")));
  }
  return tapline::frame_shape(layout.axes, std::nullopt, Location::in(name));
}

Converter::Converter(Shape shape, Encoding known)
    : shape_(shape),
      encoding_(std::move(known)),
      scale_source_(scales().empty() ? ScaleSource::fitted : ScaleSource::stated),
      form_{scales() == Scales{Scale{}} ? byte_type : double_type} {
  encoding_.pixels = shape.pixels();
  if (shape.height > 1) form_.axes.push_back(shape.height);
  if (shape.pixels() > 1) form_.axes.push_back(shape.width);
}

Converter Converter::of_memory(Shape shape, Encoding saved) {
  if (saved.scales.empty()) saved.scales = {Scale{}};
  Converter converter(shape, std::move(saved));
  converter.scale_source_ = ScaleSource::frozen;
  converter.has_type_ = true;
  for (const double ink : {1, 255}) {
    if (shape.pixels() > 1 && converter.scales() == Scales{Scale{0, ink}}) converter.full_ink_ = ink;
  }
  return converter;
}

double Converter::check(const ArrayView& array, bool allow_gaps) const {
  if (const Shape own = array.frame_shape(); own != shape_) {
    const bool is_one_frame = array.numbers().size() == shape_.pixels();
    refuse(array,
           fmt::format("its frames are {}x{}, but the system's are {}x{}{}", own.width, own.height,
                       shape_.width, shape_.height,
                       is_one_frame ? "; the first axis is time, so put a single frame in a list" : ""));
  }
  double ink = array.layout.type.kind == 'b' ? 1 : 0;
  if (array.layout.type.kind == 'f') {
    const Scale span = checked_span(array, allow_gaps);
    if (shape_.height > 1 && span.low >= 0 && span.high > 0 && span.high <= 1) ink = 1;
  } else if (same_type(array.layout.type, byte_type) && std::ranges::any_of(array.bytes, [](char byte) {
               return static_cast<std::uint8_t>(byte) > 1;
             })) {
    ink = 255;
  }
  if (scale_source_ != ScaleSource::stated && ink != 0 && full_ink_ != 0 && ink != full_ink_) {
    refuse(array,
           fmt::format("these values lie from 0 to {}, and those learned from 0 to {}; give both in the "
                       "same units, or state a `scale` if they are",
                       ink, full_ink_));
  }
  return ink;
}

Clipping Converter::clipping_in(const ArrayView& lesson) const {
  Clipping clipping;
  FrameScaler scaler(scales(), lesson.name, clipping);
  for (std::size_t position = 0; position < lesson.frames() && clipping.count == 0; ++position)
    scaler.pixels_of(lesson.frame(position), position);
  return clipping;
}

Converter::Checked Converter::check_lesson(const ArrayView& lesson) const {
  const double ink = check(lesson, false);
  if (values_ + lesson.numbers().size() > limits::data_bytes)
    refuse(lesson, fmt::format("the lessons are past the limit of {} values in all", limits::data_bytes));
  const Clipping clipping = scale_source_ == ScaleSource::frozen ? clipping_in(lesson) : Clipping{};
  if (clipping.count > 0) {
    throw InputError(clipping.first +
                     ", since the scale of this memory cannot change. Nothing was learned. Clip the values "
                     "first, or teach a new system with a `scale` that holds them all");
  }
  Checked checked{lesson, ink};
  const bool are_integers =
      lesson.layout.type.kind == 'i' || (lesson.layout.type.kind == 'u' && !lesson.numbers().are_bytes());
  if (are_integers && shape_.height == 1 && scale_source_ == ScaleSource::fitted &&
      (lessons_.empty() || !whole_numbers_.empty())) {
    checked.whole_numbers = whole_numbers_;
    add_channels(lesson, checked.whole_numbers);
  }
  return checked;
}

bool Converter::Checked::rounds_integers() const {
  return std::ranges::any_of(whole_numbers, [](const Extent& channel) {
    return channel.span().high - channel.span().low > 255 && !channel.has_two_values();
  });
}

void Converter::check_cue(const ArrayView& cue) {
  check(cue, true);
  form_.axes.assign(cue.layout.axes.begin() + 1, cue.layout.axes.end());
}

void Converter::add_lesson(const Checked& lesson, const std::string& label) {
  const ArrayView& checked = lesson.array;
  full_ink_ = std::max(full_ink_, lesson.full_ink);
  Kept& kept = lessons_.emplace_back(Kept{with_room(checked.bytes.size()), checked, label});
  kept.view.own_bytes.reset();
  whole_numbers_ = lesson.whole_numbers;
  if (encoding_.channels.empty()) encoding_.channels = checked.layout.headings;
  kept.bytes = checked.bytes;
  kept.view.bytes = kept.bytes;
  values_ += checked.numbers().size();

  NumberType type = checked.layout.type;
  if (type.kind == 'f') type.bytes = std::max(type.bytes, sizeof(float));
  const bool differs = std::exchange(has_type_, true) && !same_type(type, form_.type);
  form_ = {differs || lesson.rounds_integers() ? double_type : NumberType{type.kind, type.bytes},
           {checked.layout.axes.begin() + 1, checked.layout.axes.end()}};
}

Scales Converter::fitted_scales() const {
  std::vector<LearnedNumbers> learned;
  bool are_pixels = true;
  for (const Kept& kept : lessons_) {
    learned.push_back({kept.view.numbers(), kept.label});
    are_pixels = are_pixels && kept.label.empty() && kept.view.numbers().are_bytes();
  }
  return fit_scales(learned, shape_.pixels(), shape_.height > 1, are_pixels);
}

bool Converter::fit(bool thorough) {
  if (scale_source_ != ScaleSource::fitted || lessons_fitted_ == lessons_.size()) return false;
  // A new scale means learning everything again. Where lessons and questions alternate, doing that each time
  // would take quadratic time. Past this budget a scale is kept while it holds the lessons, and is otherwise
  // made twice as wide as they need.
  const bool within_budget = values_fitted_ <= 8 * values_ + 100'000;
  const auto is_clipped = [this](const Kept& kept) { return clipping_in(kept.view).count > 0; };
  Scales chosen = scales();
  const auto clips_new_lessons = [&] {
    return std::any_of(lessons_.begin() + static_cast<std::ptrdiff_t>(lessons_fitted_), lessons_.end(),
                       is_clipped);
  };
  if (within_budget && (thorough || chosen.empty() || clips_new_lessons())) {
    chosen = fitted_scales();
    values_fitted_ += values_;
  } else if (clips_new_lessons()) {
    if (Scales needed = fitted_scales(); !covers(scales(), needed, shape_.pixels())) {
      // Integers must keep a level each.
      if (whole_numbers_.empty() || form_.type.kind == 'f') std::ranges::for_each(needed, widen);
      chosen = std::move(needed);
    }
  }
  lessons_fitted_ = lessons_.size();
  return std::exchange(encoding_.scales, chosen) != chosen;
}

DecodedArray Converter::numbers_of(const Sequence& frames, const FrameStore& store, bool may_be_gaps) const {
  DecodedArray array{form_};
  array.layout.axes.insert(array.layout.axes.begin(), frames.size());
  NumberType& type = array.layout.type;
  if (may_be_gaps && type.kind != 'f' && type.kind != 'b' && !same_type(type, byte_type)) type = double_type;
  writer_for(type)(array.bytes, frames, store, scales());
  return array;
}

}  // namespace tapline
