#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <memory>
#include <set>
#include <sstream>

#include "modules/core/limits.hpp"
#include "sim/patterns/array.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/name_table.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

std::string_view header_bytes(ByteStream& stream, std::size_t count, const Location& where) {
  const std::string_view bytes = stream.take(count);
  if (bytes.size() < count) throw InputError(where, "the file ends inside its header");
  return bytes;
}

std::uint64_t header_number(ByteStream& stream, std::size_t count, std::endian order, const Location& where) {
  std::string bytes{header_bytes(stream, count, where)};
  if (order == std::endian::big) std::ranges::reverse(bytes);
  return little_endian(bytes);
}

/// The Python dictionary that heads an NPY file.
class NpyDictionary {
 public:
  NpyDictionary(std::string_view text, Location where) : text_(text), where_(std::move(where)) {
    take_fields();
    std::erase(text_, ' ');
    std::ranges::replace(text_, '"', '\'');
  }

  ArrayLayout layout(bool allow_text) const {
    const std::string_view order = after("fortran_order");
    if (!order.starts_with("True") && !order.starts_with("False")) fail("fortran_order");
    if (headings_.empty()) return {type(allow_text), axes(), order.starts_with("True")};
    if (axes().size() != 1) throw InputError(where_, "an array of records must have one axis");
    return {type(false), {axes().front(), headings_.size()}, false, headings_};
  }

 private:
  [[noreturn]] void fail(std::string_view key) const {
    throw InputError(where_, fmt::format("the NPY header has no valid '{}'", key));
  }

  /// Records whose fields all have one type are a table. This leaves that type in place of the fields.
  void take_fields() {
    const std::size_t start = text_.find("[(");
    if (start == std::string::npos) return;
    std::istringstream fields(text_.substr(start));
    std::vector<std::string> names;
    std::set<std::string> types;
    char mark = 0;
    const auto take = [&](char expected) { return fields >> mark && mark == expected; };
    const auto take_text = [&] {
      std::string text;
      const auto quote = static_cast<char>((fields >> std::ws).peek());
      fields >> std::quoted(text, quote);
      return text;
    };
    for (take('['); mark != ']'; take(']')) {
      if (!take('(')) return;
      names.push_back(as_utf8(take_text()));
      if (!take(',')) return;
      types.insert(take_text());
      if (!take(')')) return;
    }
    if (types.size() != 1 || !fields) return;
    text_.replace(start, static_cast<std::size_t>(fields.tellg()), fmt::format("'{}'", *types.begin()));
    headings_ = std::move(names);
  }

  std::string_view after(std::string_view key) const {
    const std::string marker = fmt::format("'{}':", key);
    const std::size_t start = text_.find(marker);
    if (start == std::string::npos) fail(key);
    return std::string_view{text_}.substr(start + marker.size());
  }

  std::string_view enclosed(std::string_view key, char open, char close) const {
    const std::string_view rest = after(key);
    const std::size_t end = rest.find(close, 1);
    if (!rest.starts_with(open) || end == std::string_view::npos) fail(key);
    return rest.substr(1, end - 1);
  }

  NumberType type(bool allow_text) const {
    std::string_view code = after("descr").starts_with('[') ? "records" : enclosed("descr", '\'', '\'');
    const std::endian order = code.starts_with('>') ? std::endian::big : std::endian::little;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (allow_text && code.find_first_of("US") == 0) {
      const std::uint64_t letters = number_in(code.substr(1)).value_or(0);
      if (letters == 0 || letters > 0xffff) fail("descr");
      return {code[0], letters * (code[0] == 'U' ? 4 : 1), order};
    }
    for (const std::string_view known :
         {"b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"}) {
      if (code == known)
        return {code[0] == 'b' ? 'u' : code[0], static_cast<std::size_t>(code[1] - '0'), order};
    }
    throw InputError(where_,
                     fmt::format("the array's type is '{}'; save it as bool, integers or floats of up "
                                 "to 64 bits",
                                 code.substr(0, 20)));
  }

  std::vector<std::uint64_t> axes() const {
    std::vector<std::uint64_t> lengths;
    for (std::string_view rest = enclosed("shape", '(', ')'); !rest.empty();) {
      std::string_view item = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(item.size() + 1, rest.size()));
      if (item.ends_with('L')) item.remove_suffix(1);  // Python 2 wrote these.
      const auto length = number_in(item);
      if (!length) fail("shape");
      lengths.push_back(*length);
    }
    return lengths;
  }

  std::string text_;
  Location where_;
  std::vector<std::string> headings_;
};

ArrayLayout npy_header(ByteStream& stream, const Location& where, bool allow_text) {
  const std::uint64_t version = header_number(stream, 2, std::endian::big, where) >> 8U;
  if (version < 1 || version > 3) {
    throw InputError(where, fmt::format("this is NPY version {}; versions 1 to 3 can be read", version));
  }
  const std::uint64_t length = header_number(stream, version == 1 ? 2 : 4, std::endian::little, where);
  if (length > 0xffff)
    throw InputError(where, fmt::format("the NPY header claims to be {} bytes long", length));
  return NpyDictionary(header_bytes(stream, length, where), where).layout(allow_text);
}

std::optional<NumberType> idx_type(char code) {
  switch (code) {
    case 0x08:
      return NumberType{'u', 1, std::endian::big};
    case 0x09:
      return NumberType{'i', 1, std::endian::big};
    case 0x0b:
      return NumberType{'i', 2, std::endian::big};
    case 0x0c:
      return NumberType{'i', 4, std::endian::big};
    case 0x0d:
      return NumberType{'f', 4, std::endian::big};
    case 0x0e:
      return NumberType{'f', 8, std::endian::big};
    default:
      return std::nullopt;
  }
}

void read_array(const FileRequest& request, DataFile& file) {
  if (std::error_code unreadable; std::filesystem::is_regular_file(request.path, unreadable)) {
    request.inputs.note(request.path, request.named_at(), limits::data_bytes);
    file.numbers = ByteStream::of_file(request.path);
  } else {
    // Scaling reads the numbers twice, and a pipe can be read only once.
    file.bytes = std::make_shared<const std::string>(
        request.inputs.read(request.path, request.named_at(), limits::data_bytes));
    file.numbers = ByteStream::of_bytes(*file.bytes, request.where());
  }
  file.layout = read_array_header(file.numbers, request.where());
}

}  // namespace

ArrayLayout read_array_header(ByteStream& stream, const Location& where, bool allow_text) {
  const std::string magic{header_bytes(stream, 4, where)};
  if (magic == "\x93NUM" && header_bytes(stream, 2, where) == "PY")
    return npy_header(stream, where, allow_text);
  if (magic.starts_with("PK")) {
    throw InputError(where, "this is a zip archive, such as .npz or .xlsx; save one array as .npy or .csv");
  }
  const auto type = magic[0] == 0 && magic[1] == 0 ? idx_type(magic[2]) : std::nullopt;
  if (!type) {
    throw InputError(
        where,
        "this is not an NPY or IDX file, and its name does not end in .csv, .tsv, .txt or .png, or "
        "as that of a sound or a video does");
  }
  ArrayLayout layout{*type, std::vector<std::uint64_t>(static_cast<std::uint8_t>(magic[3]))};
  for (std::uint64_t& length : layout.axes) length = header_number(stream, 4, std::endian::big, where);
  return layout;
}

FileFormat array_format() {
  return {.claims = [](const std::string& path) { return has_extension(path, {".npy", ".idx"}, true); },
          .keys = {"file", "size", "scale"},
          .data_keys = {"channels_first"},
          .read = read_array};
}

}  // namespace tapline
