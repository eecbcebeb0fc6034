#include "sim/patterns/text_files.hpp"

#include <utf8.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/byte_stream.hpp"

namespace tapline {
namespace {

std::string normalised(std::string text, int more_options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner{result, std::free};
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size >= 0) text.assign(result, result + size);
  return text;
}

}  // namespace

std::string read_characters(Inputs& inputs, const std::string& path, const Location& named_at,
                            std::uint64_t limit) {
  return with_line_feeds(
      decoded_text(inflated(inputs.read(path, named_at, limit), limit, Location::in(path)), path));
}

std::string read_text(Inputs& inputs, const std::string& path, const Location& named_at,
                      std::uint64_t limit) {
  std::string text = read_characters(inputs, path, named_at, limit);
  // UTF-16 without its mark would pass for UTF-8 with a NUL after each letter.
  const auto invalid = std::min(utf8::find_invalid(text.begin(), text.end()), std::ranges::find(text, '\0'));
  if (invalid != text.end()) {
    const auto line = static_cast<std::uint32_t>(std::count(text.begin(), invalid, '\n') + 1);
    throw InputError(Location::in(path, line), "this line is not UTF-8 text; save the file as UTF-8");
  }
  return composed(std::move(text));
}

std::string composed(std::string text) {
  // ASCII is composed already, and most names and texts are.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  return normalised(std::move(text), 0);
}

std::string folded(const std::string& text) {
  const std::string plain = normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPCC);
  return plain.substr(0, plain.find_last_not_of(".,;:! ") + 1);
}

}  // namespace tapline
