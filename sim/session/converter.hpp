#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/scaling.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {

/// A caller's array, in C's order. Its first axis is time. Its type may also be of the kind `b`, for
/// booleans.
struct ArrayView {
  ArrayLayout layout;
  std::string_view bytes;
  std::string name;                                ///< For messages.
  std::shared_ptr<const std::string> own_bytes{};  ///< What `bytes` views, if that is not the caller's.

  std::size_t frames() const { return layout.axes.front(); }
  Numbers numbers() const;
  Numbers frame(std::size_t position) const;
  /// Whether every value of that frame is NaN.
  bool is_gap(std::size_t position) const;
  /// Without the gaps at its end, by which recordings are padded to one length.
  ArrayView without_padding() const;
  /// With only the columns that are channels, if they are headed. May add a warning, or throw an InputError.
  ArrayView by_headings(const Encoding& learned, std::vector<std::string>& warnings) const;
  /// One that outlives the caller's array.
  ArrayView copy() const;
  /// Throws an InputError if it has no frames, or is past a limit.
  Shape frame_shape() const;
};

/// Converts between a caller's numbers and the pixels at one input of a system. It keeps the numbers of the
/// lessons, so that it can choose their scale, and choose again when more arrive.
class Converter {
 public:
  /// The scales of `known` are fixed unless they are empty.
  Converter(Shape shape, Encoding known);
  /// For a loaded memory. Lessons beyond its scale are refused, since the numbers behind it are gone.
  static Converter of_memory(Shape shape, Encoding saved);

  /// A lesson that `add_lesson` cannot refuse.
  struct Checked {
    ArrayView array;
    double full_ink = 0;
    std::vector<Extent>
        whole_numbers{};  ///< Of each channel in all lessons, while those are integers in rows.

    /// Whether 256 levels cannot hold those integers exactly.
    bool rounds_integers() const;
  };

  /// These two throw an InputError if the array does not suit this input. Only a cue may have gaps.
  Checked check_lesson(const ArrayView& lesson) const;
  void check_cue(const ArrayView& cue);

  /// `label` is empty if it has none.
  void add_lesson(const Checked& lesson, const std::string& label);
  const ArrayView& lesson(std::size_t number) const { return lessons_.at(number).view; }
  /// Fits the scales to the lessons so far. Returns whether they have changed. Unless it is `thorough`, it
  /// keeps scales that hold the new lessons.
  bool fit(bool thorough = true);
  /// Keeps the scales as they are from now on, and refuses lessons beyond them.
  void freeze() {
    scale_source_ = scale_source_ == ScaleSource::stated ? scale_source_ : ScaleSource::frozen;
  }
  const Encoding& encoding() const { return encoding_; }
  const Scales& scales() const { return encoding_.scales; }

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
    std::string label;
  };

  /// Returns the array's `full_ink_`.
  double check(const ArrayView& array, bool allow_gaps) const;
  Clipping clipping_in(const ArrayView& lesson) const;
  Scales fitted_scales() const;

  Shape shape_;
  Encoding encoding_;
  ScaleSource scale_source_;
  std::vector<Extent> whole_numbers_;
  ArrayLayout form_;
  bool has_type_ = false;
  double full_ink_ = 0;       ///< 1 or 255, once pixels have shown which of the two they go up to.
  std::deque<Kept> lessons_;  ///< In a deque, each view stays valid.
  std::size_t lessons_fitted_ = 0;
  std::uint64_t values_ = 0;         ///< In all lessons.
  std::uint64_t values_fitted_ = 0;  ///< The sum over all fits.
};

}  // namespace tapline
