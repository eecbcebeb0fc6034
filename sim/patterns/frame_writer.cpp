#include "sim/patterns/frame_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <png.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "modules/core/error.hpp"
#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/name_table.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

std::string npy_header_of(std::string_view type, std::size_t frames, Shape shape) {
  constexpr std::size_t header_bytes = 118;  // The data then starts at byte 128, a multiple of 64.
  const std::string axes =
      shape.height == 1 ? std::to_string(shape.width) : fmt::format("{}, {}", shape.height, shape.width);
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type, frames, axes);
  return fmt::format("\x93NUMPY\x01{0:c}{1:c}{0:c}{2:<{3}}\n", 0, header_bytes, header, header_bytes - 1);
}

/// An array or a table, by the extension. `row_at` gives a span of numbers of NumPy's `type`.
template <typename RowAt>
void write_rows(const std::string& path, std::string_view type, std::size_t rows, Shape shape, RowAt row_at) {
  const std::string extension = extension_of(path);
  const bool is_array = extension == ".npy";
  AtomicFile file(path);
  if (is_array) file.write(npy_header_of(type, rows, shape));
  for (std::size_t at = 0; at < rows; ++at) {
    const auto row = row_at(at);
    if (is_array) {
      file.write({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
    } else {
      file.write(fmt::format("{}\n", fmt::join(row, extension == ".csv" ? "," : "\t")));
    }
  }
  file.commit();
}

void write_pictures(const std::string& folder, const std::vector<Pixels>& frames, Shape shape,
                    std::size_t most) {
  std::error_code error;
  std::filesystem::create_directories(link_target(folder), error);
  if (error) throw std::system_error(error, "cannot write " + folder);
  const auto old_pictures = replaceable_pictures(folder, std::max(most, frames.size()));
  for (std::size_t position = 0; position < frames.size(); ++position) {
    write_file(fmt::format("{}/{}.png", folder, position), encode_png(frames[position], shape));
  }
  for (const auto& [number, path] : old_pictures) {
    if (number >= frames.size()) std::filesystem::remove(path);
  }
}

}  // namespace

std::map<std::size_t, std::string> replaceable_pictures(const std::string& folder, std::size_t most) {
  std::map<std::size_t, std::string> pictures;
  if (!std::filesystem::is_directory(folder)) return pictures;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || extension_of(name) != ".png") continue;
    const auto number = number_in(stem_of(name));
    if (!number || *number >= most || !name.ends_with(".png")) {
      throw InputError(
          Location::in(folder),
          fmt::format("the folder holds {}, which would be mixed with this run's frames, of which there "
                      "can be {}; empty it or name another",
                      printable(name), most));
    }
    pictures.emplace(*number, entry.path());
  }
  return pictures;
}

bool writes_folder(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension != ".npy" && extension != ".csv" && extension != ".tsv";
}

void write_frames(const std::string& path, const Sequence& frames, const FrameStore& store, Shape shape,
                  std::size_t most) {
  const std::vector<std::uint8_t> blank(shape.pixels());
  std::vector<Pixels> rows;
  for (const FrameId frame : frames) rows.push_back(frame == no_frame ? Pixels{blank} : store[frame]);
  if (writes_folder(path)) {
    write_pictures(path, rows, shape, most);
  } else {
    write_rows(path, "|u1", rows.size(), shape, [&](std::size_t at) { return rows[at]; });
  }
}

void write_values(const std::string& path, const Sequence& frames, const FrameStore& store, Shape shape,
                  const Scales& scales) {
  std::vector<double> row(shape.pixels());
  write_rows(path, std::endian::native == std::endian::little ? "<f8" : ">f8", frames.size(), shape,
             [&](std::size_t at) {
               const Pixels pixels = frames[at] == no_frame ? Pixels{} : store[frames[at]];
               for (std::size_t pixel = 0; pixel < row.size(); ++pixel)
                 row[pixel] = pixels.empty() ? std::nan("") : scale_of(scales, pixel).value(pixels[pixel]);
               return std::span{row};
             });
}

std::string encode_png(Pixels pixels, Shape shape) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(shape.width);
  image.height = static_cast<png_uint_32>(shape.height);
  image.format = PNG_FORMAT_GRAY;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error(fmt::format("cannot encode a PNG: {}", image.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tapline
