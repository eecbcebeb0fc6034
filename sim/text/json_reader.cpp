#include "sim/text/json_reader.hpp"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <iterator>
#include <utility>
#include <vector>

namespace tapline {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
struct NodeCollector : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, NodeCollector> {
  using Count = rapidjson::SizeType;

  bool Null() { return add(Node::Type::null); }
  bool Bool(bool truth) { return add(Node::Type::scalar, truth ? "true" : "false"); }
  bool RawNumber(const char* text, Count size, bool /*copy*/) {
    return add(Node::Type::scalar, {text, size});
  }
  bool String(const char* text, Count size, bool /*copy*/) {
    return add(Node::Type::scalar, {text, size}, true);
  }
  bool Key(const char* text, Count size, bool /*copy*/) {
    key.assign(text, size);
    return true;
  }
  bool StartObject() { return ++depth < deepest && add(Node::Type::map); }
  bool StartArray() { return ++depth < deepest && add(Node::Type::list); }
  bool EndObject(Count members) { return EndArray(members); }
  bool EndArray(Count items) {
    const auto first = values.end() - items;
    std::prev(first)->children.assign(std::move_iterator(first), std::move_iterator(values.end()));
    values.erase(first, values.end());
    --depth;
    return true;
  }

  bool add(Node::Type type, std::string text = "", bool quoted = false) {
    values.push_back({.type = type,
                      .where = file,
                      .text = std::move(text),
                      .quoted = quoted,
                      .key = std::exchange(key, {})});
    return true;
  }

  static constexpr int deepest = 200;

  Location file;
  std::vector<Node> values;  ///< Each open container, followed by its children so far.
  std::string key;
  int depth = 0;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

std::optional<Node> parse_json(std::string_view text, const Location& file) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  NodeCollector collector;
  collector.file = file;
  // RapidJSON's own reading of a fraction can be a digit off.
  if (rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream, collector).IsError())
    return std::nullopt;
  return std::move(collector.values.front());
}

}  // namespace tapline
