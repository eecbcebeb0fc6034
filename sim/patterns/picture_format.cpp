#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "modules/core/limits.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

/// From 8 bits to 16, so that white stays white.
constexpr std::uint32_t widening = 257;

/// Gives the stored samples. libpng's simplified reader would apply gamma correction.
class PngDecoder {
 public:
  PngDecoder(std::string_view bytes, Location where)
      : rest_(bytes),
        where_(std::move(where)),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                    [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Shape read_header() {
    guarded([&] {
      png_set_read_fn(png_, this, on_read);
      // Skips text and colour profiles, which may inflate to any size.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>("acTL"),
                                  1);
      png_read_info(png_, info_);
    });
    refuse_animation();
    return checked_shape(png_get_image_width(png_, info_), png_get_image_height(png_, info_), where_);
  }

  std::size_t sample_bytes() const { return png_get_bit_depth(png_, info_) == 16 ? 2 : 1; }

  /// Red, green, blue and alpha of each pixel, high byte first.
  std::vector<png_byte> read_samples(Shape shape) {
    const std::size_t row_bytes = shape.width * 4 * sample_bytes();
    std::vector<png_byte> samples(shape.height * row_bytes);
    std::vector<png_bytep> rows(shape.height);
    for (std::size_t y = 0; y < shape.height; ++y) rows[y] = &samples[y * row_bytes];
    guarded([&] {
      png_set_expand(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
      png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      png_read_image(png_, rows.data());
    });
    return samples;
  }

 private:
  /// libpng would give the first picture alone. The one chunk that is kept, acTL, starts with their count.
  void refuse_animation() const {
    png_unknown_chunkp chunk = nullptr;
    if (png_get_unknown_chunks(png_, info_, &chunk) == 0 || chunk->size < 4) return;
    const png_uint_32 pictures = png_get_uint_32(chunk->data);
    if (pictures <= 1) return;
    throw InputError(where_,
                     fmt::format("this PNG is an animation of {} pictures; save them as a folder of PNG "
                                 "files, or as one NPY array",
                                 pictures));
  }

  /// libpng leaves `calls` by longjmp, so they must hold nothing that needs destroying.
  template <typename Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0)
      throw InputError(where_, fmt::format("cannot read this PNG: {}", message_.data()));
    calls();
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<PngDecoder*>(png_get_error_ptr(png))->message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep target, std::size_t count) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < count) png_error(png, "the file is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(target), count));
  }

  std::string_view rest_;
  Location where_;
  std::array<char, 128> message_{};
  png_structp png_;
  png_infop info_;
};

/// Rec. 601 luma over a black background.
std::vector<std::uint16_t> greys_of(const std::vector<png_byte>& samples, std::size_t bytes) {
  const std::uint32_t full = bytes == 2 ? 0xffff : 0xff;
  const auto sample = [&](std::size_t pixel, std::size_t channel) -> std::uint32_t {
    const std::size_t at = (4 * pixel + channel) * bytes;
    return bytes == 2 ? samples[at] * 256U + samples[at + 1] : samples[at];
  };
  std::vector<std::uint16_t> greys(samples.size() / 4 / bytes);
  bool black = true;
  bool opaque = true;
  for (std::size_t i = 0; i < greys.size(); ++i) {
    const std::uint32_t luma = (299 * sample(i, 0) + 587 * sample(i, 1) + 114 * sample(i, 2) + 500) / 1000;
    const std::uint32_t alpha = sample(i, 3);
    greys[i] = static_cast<std::uint16_t>(alpha == full ? luma : (luma * alpha + full / 2) / full);
    black = black && greys[i] == 0;
    opaque = opaque && alpha == full;
  }
  // Black on a transparent background would vanish, so the alpha channel is used as the picture.
  if (black && !opaque) {
    for (std::size_t i = 0; i < greys.size(); ++i) greys[i] = static_cast<std::uint16_t>(sample(i, 3));
  }
  return greys;
}

/// Pictures of one size, as grey values of 8 bits, or of 16 if any picture has that many.
class PictureStack {
 public:
  /// `count` pictures will be added. `others` of the same size count towards the limit too.
  PictureStack(std::size_t count, std::size_t others) : count_(count), others_(others) {}

  void add(std::string_view png, const Location& where) {
    PngDecoder decoder(png, where);
    const Shape shape = decoder.read_header();
    check_shape(shape, where);
    const std::size_t bytes = decoder.sample_bytes();
    if ((count_ + others_) * shape.pixels() * bytes > limits::data_bytes) {
      throw InputError(where, fmt::format("{} pictures of {}x{} are past the limit of {} bytes",
                                          count_ + others_, shape.width, shape.height, limits::data_bytes));
    }
    append(greys_of(decoder.read_samples(shape), bytes), bytes);
  }

  DecodedArray take() { return std::move(array_); }

  /// The whole 16-bit range, if the pictures are 8-bit ones that were saved with 16.
  std::optional<Scale> scale() const {
    if (array_.layout.type.bytes == 2 && eight_bits_suffice_) return Scale{0, 255 * widening};
    return std::nullopt;
  }

 private:
  void check_shape(Shape shape, const Location& where) {
    std::vector<std::uint64_t>& axes = array_.layout.axes;
    if (axes.empty()) axes = {count_, shape.height, shape.width};
    if (shape != Shape{axes[2], axes[1]}) {
      throw InputError(where, fmt::format("this picture is {}x{}, but those before it are {}x{}", shape.width,
                                          shape.height, axes[2], axes[1]));
    }
  }

  void append(const std::vector<std::uint16_t>& greys, std::size_t bytes) {
    if (bytes > array_.layout.type.bytes) {
      array_.layout.type = {'u', 2, std::endian::big};
      for (const char grey : std::exchange(array_.bytes, {})) array_.bytes.append(2, grey);
    }
    for (const std::uint16_t grey : greys) {
      if (array_.layout.type.bytes == 2)
        array_.bytes.push_back(static_cast<char>(bytes == 2 ? grey >> 8U : grey));
      array_.bytes.push_back(static_cast<char>(grey));
      if (bytes == 2 && grey % widening != 0) eight_bits_suffice_ = false;
    }
  }

  std::size_t count_;
  std::size_t others_;
  DecodedArray array_;
  bool eight_bits_suffice_ = true;
};

std::vector<std::string> list_pictures(const FileRequest& request, DataFile& file) {
  std::vector<std::string> paths;
  std::vector<std::string> others;
  for (const std::string& path : list_folder(request.path, request.named_at())) {
    if (extension_of(path) == ".png") {
      paths.push_back(path);
    } else {
      others.push_back(as_utf8(std::filesystem::path(path).filename().string()));
    }
  }
  if (paths.empty())
    throw InputError(request.named_at(), fmt::format("the folder {} holds no .png files", request.path));
  // Sorted again, since the other names may have changed whether a dot counts as a decimal point.
  if (!others.empty()) sort_naturally(paths);
  std::ranges::sort(others);
  if (!others.empty())
    file.warnings.push_back(
        fmt::format("{}: only .png files are read, not {}", request.path, abridged(others)));
  return paths;
}

void read_pictures(const FileRequest& request, DataFile& file) {
  constexpr std::uint64_t most_picture_bytes = 64U << 20U;
  const std::vector paths =
      is_folder(request.path) ? list_pictures(request, file) : std::vector{request.path};
  PictureStack pictures(paths.size(), request.precedent.other_pictures);
  for (const std::string& path : paths)
    pictures.add(request.inputs.read(path, request.named_at(), most_picture_bytes), Location::in(path));
  file.frames.scales.implied = pictures.scale();
  file.hold(pictures.take());
  const Shape shape{file.layout.axes[2], file.layout.axes[1]};
  if (file.frames.size && file.frames.size->pixels() != shape.pixels())
    throw InputError(request.where(), "'size' must have as many pixels as a picture");
  file.frames.place_of = [=](std::uint64_t position) {
    return fmt::format("{}: the pixel at ({}, {})", paths[position / shape.pixels()], position % shape.width,
                       position / shape.width % shape.height);
  };
  file.pictures = paths;
  file.frames.are_pictures = true;
}

}  // namespace

FileFormat picture_format() {
  return {.claims = [](const std::string& path) { return has_extension(path, {".png"}) || is_folder(path); },
          .keys = {"file", "size", "scale"},
          .read = read_pictures};
}

}  // namespace tapline
