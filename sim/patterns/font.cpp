#include <fmt/format.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_MODULE_H

#include <algorithm>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/source.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_font_bytes = 256U << 20U;

using FontLibrary = std::unique_ptr<std::remove_pointer_t<FT_Library>, decltype(&FT_Done_Library)>;

/// FT_Init_FreeType would also apply the environment's FREETYPE_PROPERTIES, which change the glyphs.
FontLibrary new_library() {
  static FT_MemoryRec_ heap{
      nullptr, [](FT_Memory, long size) { return std::malloc(size); },
      [](FT_Memory, void* block) { std::free(block); },
      [](FT_Memory, long, long size, void* block) { return std::realloc(block, size); }};
  FT_Library library = nullptr;
  if (FT_New_Library(&heap, &library) != 0) throw std::bad_alloc();
  FT_Add_Default_Modules(library);
  return {library, FT_Done_Library};
}

bool has_ink(const FT_Bitmap& bitmap, int x, int y) {
  const unsigned char* row = bitmap.buffer + static_cast<std::ptrdiff_t>(y) * bitmap.pitch;
  if (bitmap.pixel_mode == FT_PIXEL_MODE_MONO) return (row[x / 8] & (0x80U >> (x % 8))) != 0;
  return 2 * row[x] >= bitmap.num_grays;
}

struct InkDot {
  int x = 0;
  int y = 0;
};

std::vector<InkDot> ink_of(const FT_Bitmap& bitmap) {
  std::vector<InkDot> ink;
  for (int y = 0; std::cmp_less(y, bitmap.rows); ++y) {
    for (int x = 0; std::cmp_less(x, bitmap.width); ++x) {
      if (has_ink(bitmap, x, y)) ink.push_back({x, y});
    }
  }
  return ink;
}

/// Moves the ink to the middle of `room` pixels along one axis. An odd pixel of margin goes after it.
void centre(std::vector<InkDot>& ink, int InkDot::* axis, std::size_t room) {
  if (ink.empty()) return;
  const auto [first, last] = std::ranges::minmax(ink, {}, axis);
  const int shift = (static_cast<int>(room) - (last.*axis - first.*axis + 1)) / 2 - first.*axis;
  for (InkDot& dot : ink) dot.*axis += shift;
}

class Font final : public PatternSource {
 public:
  Font(const Node& file, Shape shape, FrameStores& stores, Inputs& inputs)
      : path_(file.as_path()),
        shape_(shape),
        frames_(stores.of_size(shape.pixels())),
        bytes_(inputs.read(path_, file.where, most_font_bytes)) {
    // The library owns its faces.
    if (FT_New_Memory_Face(library_.get(), reinterpret_cast<const FT_Byte*>(bytes_.data()),
                           static_cast<FT_Long>(bytes_.size()), 0, &face_) != 0) {
      file.fail(fmt::format("{} is damaged, or is not a font that FreeType reads", path_));
    }
    if (face_->charmap == nullptr) file.fail(fmt::format("{} has no Unicode character map", path_));
    if (choose_size() != 0)
      file.fail(fmt::format("{} cannot be drawn at {}x{}", path_, shape.width, shape.height));
  }

  Shape shape() const override { return shape_; }
  Naming naming() const override { return Naming::drawn; }

  FrameId make(std::string_view name, const Location& where) override {
    std::vector<InkDot> ink = draw(name, where);
    centre(ink, &InkDot::x, shape_.width);
    centre(ink, &InkDot::y, shape_.height);
    const std::size_t lost = std::erase_if(ink, [&](InkDot dot) {
      return dot.x < 0 || dot.y < 0 || std::cmp_greater_equal(dot.x, shape_.width) ||
             std::cmp_greater_equal(dot.y, shape_.height);
    });
    if (lost > 0) clipped_.push_back(fmt::format("'{}'", name));
    std::vector<std::uint8_t> pixels(shape_.pixels());
    for (const InkDot dot : ink) pixels[dot.y * shape_.width + dot.x] = 255;
    return frames_.intern(pixels);
  }

  std::string name_at(std::uint64_t number, const Location& where) override {
    if (printable_.empty()) list_printable();
    if (number < printable_.size()) return utf8_of(printable_[number]);
    throw InputError(where, fmt::format("there is no pattern number {}: {} has {} printable characters",
                                        number, path_, printable_.size()));
  }

  std::vector<std::string> warnings() const override {
    if (clipped_.empty()) return {};
    return {fmt::format("ink that does not fit {}x{} is clipped from {}", shape_.width, shape_.height,
                        abridged(clipped_))};
  }

 private:
  /// An outline font's em fills the frame. A bitmap font gives its tallest size that fits, or else its
  /// smallest.
  FT_Error choose_size() {
    if (FT_IS_SCALABLE(face_)) {
      return FT_Set_Pixel_Sizes(face_, static_cast<FT_UInt>(shape_.width),
                                static_cast<FT_UInt>(shape_.height));
    }
    const std::span<const FT_Bitmap_Size> sizes{face_->available_sizes,
                                                static_cast<std::size_t>(face_->num_fixed_sizes)};
    const auto best = std::ranges::min_element(sizes, {}, [&](const FT_Bitmap_Size& size) {
      return std::cmp_less_equal(size.height, shape_.height) ? -size.height : size.height;
    });
    return FT_Select_Size(face_, static_cast<FT_Int>(best - sizes.begin()));
  }

  std::vector<InkDot> draw(std::string_view name, const Location& where) {
    const std::u32string codes = characters_of(name);
    if (codes.size() != 1) {
      throw InputError(where, fmt::format("no pattern is named {}: a font's names are single characters",
                                          in_quotes(name)));
    }
    // White space is blank, whatever stand-in a font has for it.
    if (codes[0] == ' ' || (codes[0] >= '\t' && codes[0] <= '\r')) return {};
    const FT_UInt glyph = FT_Get_Char_Index(face_, codes[0]);
    if (glyph == 0 || FT_Load_Glyph(face_, glyph, FT_LOAD_RENDER | FT_LOAD_TARGET_MONO) != 0 ||
        !is_readable(face_->glyph->bitmap)) {
      throw InputError(where,
                       fmt::format("{} has no monochrome glyph for '{}' (U+{:04X})", path_,
                                   is_control(codes[0]) ? "" : name, static_cast<std::uint32_t>(codes[0])));
    }
    return ink_of(face_->glyph->bitmap);
  }

  static bool is_readable(const FT_Bitmap& bitmap) {
    return bitmap.rows == 0 || bitmap.pixel_mode == FT_PIXEL_MODE_MONO ||
           bitmap.pixel_mode == FT_PIXEL_MODE_GRAY;
  }

  void list_printable() {
    FT_UInt glyph = 0;
    for (FT_ULong code = FT_Get_First_Char(face_, &glyph); glyph != 0;
         code = FT_Get_Next_Char(face_, code, &glyph)) {
      const auto character = static_cast<char32_t>(code);
      if (!utf8_of(character).empty() && character != ' ' && !is_control(character))
        printable_.push_back(character);
    }
  }

  std::string path_;
  Shape shape_;
  FrameStore& frames_;
  std::string bytes_;  ///< FreeType reads these for as long as the face lives.
  FontLibrary library_ = new_library();
  FT_Face face_ = nullptr;
  std::u32string printable_;
  std::vector<std::string> clipped_;
};

}  // namespace

std::unique_ptr<PatternSource> font_source(const Node& options, FrameStores& stores, Inputs& inputs) {
  options.allow_keys({"font", "size"});
  const Node* size = options.find("size");
  const Shape shape = size ? shape_in(*size) : Shape{11, 11};
  if (size && shape.height == 1) size->fail("expected width x height, such as 11x11");
  return std::make_unique<Font>(options.at("font"), shape, stores, inputs);
}

}  // namespace tapline
