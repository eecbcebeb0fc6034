#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/scaling.hpp"

namespace tapline {

/// A caller's array, in C's order. Its first axis is time. Its type may also be of the kind `b`, for
/// booleans.
struct ArrayView {
  ArrayLayout layout;
  std::string_view bytes;
  std::string name;  ///< For messages.

  std::size_t frames() const { return layout.axes.front(); }
  Numbers numbers() const;
  Numbers frame(std::size_t position) const;
  /// Whether every value of that frame is NaN.
  bool is_gap(std::size_t position) const;
  /// Without the gaps at its end, by which recordings are padded to one length.
  ArrayView without_padding() const;
  /// Throws an InputError if it has no frames, or is past a limit.
  Shape frame_shape() const;
};

/// Converts between a caller's numbers and the pixels at one input of a system. It keeps the numbers of the
/// lessons, so that it can choose their scale, and choose again when more arrive.
class Converter {
 public:
  /// `scales` are fixed unless they are empty. `labelled` is whether the lessons have labels.
  Converter(Shape shape, Scales scales, bool labelled);
  /// For a loaded memory. Lessons beyond its scale are refused, since the numbers behind it are gone.
  static Converter of_memory(Shape shape, Scales saved);

  /// A lesson that `add_lesson` cannot refuse.
  struct Checked {
    ArrayView array;
    double full_ink = 0;
  };

  /// These two throw an InputError if the array does not suit this input. Only a cue may have gaps.
  Checked check_lesson(const ArrayView& lesson) const;
  void check_cue(const ArrayView& cue);

  void add_lesson(const Checked& lesson);
  const ArrayView& lesson(std::size_t number) const { return lessons_.at(number).view; }
  /// Fits the scales to the lessons so far. Returns whether they have changed.
  bool fit();
  /// Keeps the scales as they are from now on, and refuses lessons beyond them.
  void freeze() {
    scale_source_ = scale_source_ == ScaleSource::stated ? scale_source_ : ScaleSource::frozen;
  }
  const Scales& scales() const { return scales_; }

  /// The type of the numbers that were learned, and the axes of one frame.
  ArrayLayout& form() { return form_; }
  /// Frames in the caller's units. `no_frame` becomes NaN, or 0 in a type that has no NaN. If there
  /// `may_be_gaps`, only booleans and bytes stay whole numbers.
  DecodedArray numbers_of(const Sequence& frames, const FrameStore& store, bool may_be_gaps) const;

 private:
  enum class ScaleSource : std::uint8_t { fitted, stated, frozen };

  struct Kept {
    std::string bytes;
    ArrayView view;
  };

  /// Returns the array's `full_ink_`.
  double check(const ArrayView& array, bool allow_gaps) const;
  Clipping clipping_in(const ArrayView& lesson) const;
  Scales fitted_scales() const;

  Shape shape_;
  Scales scales_;
  ScaleSource scale_source_;
  bool labelled_;
  ArrayLayout form_;
  bool has_type_ = false;
  double full_ink_ = 0;       ///< 1 or 255, once pixels have shown which of the two they go up to.
  std::deque<Kept> lessons_;  ///< In a deque, each view stays valid.
  std::size_t lessons_fitted_ = 0;
  std::uint64_t values_ = 0;         ///< In all lessons.
  std::uint64_t values_fitted_ = 0;  ///< The sum over all fits.
};

}  // namespace tapline
