#include "sim/text/json.hpp"

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <array>
#include <charconv>
#include <cmath>

#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::size_t bytes_per_piece = 1U << 16U;
using NumberText = std::array<char, 32>;

/// False for numbers so large that a double cannot hold every integer near them.
bool is_whole(double real) { return std::abs(real) <= 0x1p53 && real == std::floor(real); }

}  // namespace

/// Two writers share one buffer: `lines` for containers with a line per item, and `compact` for each item.
struct JsonWriter::State {
  Sink sink;
  rapidjson::StringBuffer buffer{};
  rapidjson::PrettyWriter<rapidjson::StringBuffer> lines{buffer};
  rapidjson::Writer<rapidjson::StringBuffer> compact{buffer};
  std::size_t depth = 0;  ///< How many one-line containers are open.

  void flush() {
    sink({buffer.GetString(), buffer.GetSize()});
    buffer.Clear();
  }

  /// The writer for the next key or value.
  rapidjson::Writer<rapidjson::StringBuffer>& next() {
    if (buffer.GetSize() >= bytes_per_piece) flush();
    if (depth == 0) {
      // For an empty value, `lines` writes just the comma or colon, line break and indent.
      lines.RawValue("", 0, rapidjson::kStringType);
      compact.Reset(buffer);
    }
    return compact;
  }
};

JsonWriter::JsonWriter(Sink sink) : state_(new State{std::move(sink)}) { state_->lines.SetIndent(' ', 2); }

JsonWriter::~JsonWriter() = default;

void JsonWriter::begin_object(Layout layout) {
  if (layout == Layout::line_per_item) {
    state_->lines.StartObject();
  } else {
    state_->next().StartObject();
    ++state_->depth;
  }
}

void JsonWriter::end_object() {
  if (state_->depth == 0) {
    state_->lines.EndObject();
  } else {
    state_->compact.EndObject();
    --state_->depth;
  }
}

void JsonWriter::begin_list(Layout layout) {
  if (layout == Layout::line_per_item) {
    state_->lines.StartArray();
  } else {
    state_->next().StartArray();
    ++state_->depth;
  }
}

void JsonWriter::end_list() {
  if (state_->depth == 0) {
    state_->lines.EndArray();
  } else {
    state_->compact.EndArray();
    --state_->depth;
  }
}

void JsonWriter::finish() {
  state_->buffer.Put('\n');
  state_->flush();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  return *this;
}

void JsonWriter::null() { state_->next().Null(); }

void JsonWriter::value(std::string_view text) {
  if (!is_utf8(text)) {
    value(as_utf8(text));
    return;
  }
  // RapidJSON refuses the null pointer of an empty view.
  state_->next().String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void JsonWriter::value(double real) {
  if (is_whole(real)) {
    state_->next().Double(real);
  } else {
    shortest(real);
  }
}

void JsonWriter::shortest(double real) {
  if (is_whole(real)) {
    write_signed(static_cast<std::int64_t>(real));
    return;
  }
  // RapidJSON's own digits for a fraction are not always the shortest, and differ between its versions.
  NumberText text;
  const char* end = std::to_chars(text.begin(), text.end(), real).ptr;
  std::isfinite(real) ? verbatim({text.data(), end}) : null();
}

void JsonWriter::rounded(double real, int digits) {
  NumberText text;
  const char* end = std::to_chars(text.begin(), text.end(), real, std::chars_format::general, digits).ptr;
  std::isfinite(real) ? verbatim({text.data(), end}) : null();
}

void JsonWriter::verbatim(std::string_view json) {
  state_->next().RawValue(json.data(), json.size(), rapidjson::kNumberType);
}

void JsonWriter::write_bool(bool truth) { state_->next().Bool(truth); }

void JsonWriter::write_signed(std::int64_t number) { state_->next().Int64(number); }

void JsonWriter::write_unsigned(std::uint64_t number) { state_->next().Uint64(number); }

std::string json_text(const std::function<void(JsonWriter&)>& write) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; });
  write(json);
  json.finish();
  return text;
}

}  // namespace tapline
