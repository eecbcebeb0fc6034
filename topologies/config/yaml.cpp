// Reading takes three passes. `YamlSource` checks the text, `EventRecorder` lists the values that yaml-cpp
// finds in it, and `TreeBuilder` makes nodes of those once it is known that no limit is passed.
#include "topologies/config/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/node.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

/// The text of a YAML file, made safe to hand to the parser.
class YamlSource {
 public:
  /// Throws an InputError if the text is binary, or plainly past a limit.
  YamlSource(std::string_view text, const std::string& file);

  /// Without a byte-order mark. Lines end in a line feed alone.
  const std::string& text() const { return text_; }
  const Location& file() const { return file_; }
  /// The line and column of a byte of `text`. Columns count characters. Going backwards rescans from the
  /// start.
  Location location_at(std::size_t offset);
  /// Throws an InputError if a line up to this one is indented with a tab or a no-break space.
  void refuse_odd_indent(std::uint32_t last_line);

 private:
  void refuse_unparsable();

  std::string text_;
  Location file_;
  std::size_t offset_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
};

constexpr std::string_view no_break_space = "\u00a0";
constexpr std::string_view retype_space =
    "this has a no-break space, perhaps copied from a web page; type a plain space";

bool marks_a_value(unsigned char byte) {
  return byte == ',' || byte == ':' || byte == '!' || byte == '&' || byte == '*' || byte == '?' ||
         byte == '-';
}

std::string too_deep() {
  return fmt::format("nested deeper than the limit of {} levels", limits::yaml_depth);
}

std::string too_many_values() {
  return fmt::format("more than the limit of {} values, with aliases expanded", limits::yaml_nodes);
}

YamlSource::YamlSource(std::string_view text, const std::string& file) : file_(Location::in(file)) {
  if (text.size() > limits::yaml_bytes)
    throw InputError(file_, fmt::format("larger than the limit of {} bytes", limits::yaml_bytes));
  while (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text_ = with_line_feeds(std::string{text});
  refuse_unparsable();
}

// yaml-cpp may scan a whole line before it reports any of it, so limits are first checked roughly by counting
// punctuation. Brackets in quotes and comments count too, so the depth gets a wide margin.
void YamlSource::refuse_unparsable() {
  constexpr std::uint64_t slack = 100;
  std::uint64_t depth = 0;
  std::uint64_t values = 0;
  for (std::size_t at = 0; at < text_.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text_[at]);
    if (byte < ' ' && byte != '\n' && byte != '\t')
      throw InputError(location_at(at),
                       fmt::format("control character {:#04x}: this is not YAML text", byte));
    const bool opens = byte == '[' || byte == '{';
    if (opens && ++depth > slack * limits::yaml_depth) throw InputError(location_at(at), too_deep());
    if ((byte == ']' || byte == '}') && depth > 0) --depth;
    if ((opens || marks_a_value(byte)) && ++values > limits::yaml_nodes)
      throw InputError(location_at(at), too_many_values());
  }
}

Location YamlSource::location_at(std::size_t offset) {
  offset = std::min(offset, text_.size());
  if (offset < offset_) {
    offset_ = 0;
    line_ = column_ = 1;
  }
  for (; offset_ < offset; ++offset_) {
    if (text_[offset_] == '\n') {
      ++line_;
      column_ = 1;
    } else if ((static_cast<unsigned char>(text_[offset_]) & 0xc0U) != 0x80U) {
      ++column_;
    }
  }
  return {file_.file, line_, column_};
}

void YamlSource::refuse_odd_indent(std::uint32_t last_line) {
  std::size_t start = 0;
  for (std::uint32_t line = 1; line <= last_line && start < text_.size(); ++line) {
    const std::size_t end = std::min(text_.find('\n', start), text_.size());
    const std::string_view row = std::string_view{text_}.substr(start, end - start);
    const std::size_t word = row.find_first_not_of(" \t");
    if (word != std::string_view::npos && row[word] != '#') {
      if (const std::size_t tab = row.find('\t'); tab < word)
        throw InputError(location_at(start + tab), "this line is indented with a tab; YAML needs spaces");
    }
    if (word != std::string_view::npos && row.substr(word).starts_with(no_break_space))
      throw InputError(location_at(start + word), retype_space);
    start = end + 1;
  }
}

/// One value of a YAML document as written, before aliases are expanded. Its children follow it.
struct YamlEvent {
  Node::Type type = Node::Type::null;
  bool quoted = false;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t children = 0;  ///< In a map, keys and values both count.
  std::uint32_t content = 0;   ///< The event that holds the value: this one, or an alias's anchor.
  std::string text{};
};

/// Replaces the `<<` at `position` by what it names. The map's own keys win, then those of earlier sources.
void expand_merge_key(Node& map, std::ptrdiff_t position) {
  Node merged = std::move(map.children[position]);
  map.children.erase(map.children.begin() + position);
  std::set<std::string> present;
  for (const Node& child : map.children) present.insert(child.key);
  for (Node& source : merged.is_list() ? std::span{merged.children} : std::span{&merged, 1}) {
    if (!source.is_map()) source.fail("only maps can be merged with '<<'");
    for (Node& child : source.children) {
      if (present.insert(child.key).second) map.children.push_back(std::move(child));
    }
  }
}

class TreeBuilder {
 public:
  TreeBuilder(const std::vector<YamlEvent>& events, const Location& file) : events_(events), file_(file) {}

  /// Builds the value at `next`, and moves `next` past it.
  Node take(std::size_t& next) {
    const YamlEvent& event = events_[next];
    if (std::size_t anchor = event.content; anchor != next++) return take(anchor);
    Node node{.type = event.type, .where = location_of(event), .text = event.text, .quoted = event.quoted};
    node.children.reserve(node.is_map() ? event.children / 2 : event.children);
    if (node.is_map()) take_pairs(node, event.children / 2, next);
    while (node.is_list() && node.children.size() < event.children) node.children.push_back(take(next));
    return node;
  }

 private:
  Location location_of(const YamlEvent& event) const { return {file_.file, event.line, event.column}; }

  void take_pairs(Node& map, std::size_t pairs, std::size_t& next) {
    std::optional<std::ptrdiff_t> merge_key;
    while (map.children.size() < pairs) {
      const YamlEvent& key = events_[events_[next++].content];
      if (key.type != Node::Type::scalar)
        throw InputError(location_of(key),
                         "expected a word as the key; look for a stray comma, colon or bracket");
      if (!key.quoted && key.text == std::string_view{"<<"}) merge_key = std::ssize(map.children);
      Node& value = map.children.emplace_back(take(next));
      value.key = key.text;
      value.key_where = location_of(key);
      // The parser places a missing value at whatever comes next, which may be lines away.
      if (value.is_null()) value.where = value.key_where;
    }
    refuse_repeated_key(map);
    if (merge_key) expand_merge_key(map, *merge_key);
  }

  void refuse_repeated_key(const Node& map) {
    by_key_.clear();
    for (const Node& value : map.children) by_key_.push_back(&value);
    std::ranges::sort(by_key_, {}, [](const Node* const& value) { return std::tie(value->key, value); });
    const auto first = std::ranges::adjacent_find(by_key_, {}, &Node::key);
    if (first == by_key_.end()) return;
    const Node& second = *first[1];
    throw InputError(second.key_where,
                     fmt::format("the key {} is given twice, on line {} and line {}", in_quotes(second.key),
                                 (*first)->key_where.line, second.key_where.line));
  }

  const std::vector<YamlEvent>& events_;
  const Location& file_;
  std::vector<const Node*> by_key_;  ///< Reused, since a script may be many thousands of small maps.
};

/// Expands aliases and merge keys, and refuses a key that is given twice.
Node tree_of(const std::vector<YamlEvent>& events, const Location& file) {
  if (events.empty()) return {.where = {file.file, 1, 1}};
  std::size_t next = 0;
  return TreeBuilder{events, file}.take(next);
}

using namespace std::string_view_literals;

std::string needs_quotes(char mark) {
  return fmt::format("YAML reads the '{}' here as syntax; put the whole word in quotes", mark);
}

/// The size of a value once its aliases are expanded.
struct ExpandedSize {
  std::uint64_t nodes = 1;
  std::uint64_t bytes = 0;
  std::uint64_t depth = 0;
};

/// Records a document, and refuses one that is past a limit before any alias is expanded.
class EventRecorder : public YAML::EventHandler {
 public:
  explicit EventRecorder(YamlSource& source) : source_(source) {}

  const std::vector<YamlEvent>& events() const { return events_; }

  /// yaml-cpp notices a missing bracket only where it gives up, so this names where it was opened.
  Location innermost_open() const { return open_.empty() ? source_.file() : location_of(open_.back().event); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma, yaml-cpp starts empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) refuse(mark, "unexpected character");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor != YAML::NullAnchor) refuse(mark, needs_quotes('&'));
    if (!open_.empty()) close(add(mark, {}, anchor));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag != "tag:yaml.org,2002:str"sv) refuse_tag(mark, tag);
    if (!is_utf8(value)) refuse(mark, "this value is not UTF-8; save the file as UTF-8");
    if (tag == "?"sv) check_plain(mark, value);
    // A lone `!` is a tag, which would leave an empty text.
    if (tag == "!"sv && source_.text()[mark.pos] == '!') refuse(mark, needs_quotes('!'));
    close(add(mark, {.type = Node::Type::scalar, .quoted = tag != "?"sv, .text = value}, anchor,
              {.bytes = value.size()}));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      refuse(mark, fmt::format("this alias is inside its own anchor, so it is {}", too_deep()));
    const Value alias = add(mark, {}, YAML::NullAnchor, found->second.size);
    events_.back().content = found->second.event;
    close(alias);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    refuse_tag(mark, tag);
    open_.push_back(add(mark, {.type = Node::Type::list}, anchor, {.depth = 1}));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    refuse_tag(mark, tag);
    open_.push_back(add(mark, {.type = Node::Type::map}, anchor, {.depth = 1}));
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    const Value value = open_.back();
    open_.pop_back();
    close(value);
  }

 private:
  struct Value {
    std::uint32_t event;
    YAML::anchor_t anchor;
    ExpandedSize size;
  };

  Location location_of(std::size_t event) const {
    return {source_.file().file, events_[event].line, events_[event].column};
  }
  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view cause) const {
    throw InputError(source_.location_at(mark.pos), cause);
  }
  void check_plain(const YAML::Mark& mark, std::string_view value) const {
    for (std::size_t at = 0; (at = value.find(no_break_space, at)) != std::string_view::npos; ++at) {
      if (at == 0 || value[at - 1] == ':' || value.substr(0, at) == "-") refuse(mark, retype_space);
    }
    // Inside brackets, yaml-cpp ends a word at a question mark.
    const std::string_view typed = std::string_view{source_.text()}.substr(mark.pos);
    if (typed.starts_with(value) && typed.substr(value.size()).starts_with('?'))
      refuse(mark, needs_quotes('?'));
  }
  void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    if (tag.size() > 1)
      refuse(mark,
             fmt::format("the tag {} means nothing here; quote text that starts with '!'", in_quotes(tag)));
  }

  Value add(const YAML::Mark& mark, YamlEvent event, YAML::anchor_t anchor, ExpandedSize size = {}) {
    if (open_.empty() && !events_.empty())
      refuse(mark, "a second YAML document starts here, and a file may hold only one");
    if (open_.size() + size.depth > limits::yaml_depth) refuse(mark, too_deep());
    total_.nodes += size.nodes;
    total_.bytes += size.bytes;
    if (total_.nodes > limits::yaml_nodes) refuse(mark, too_many_values());
    if (total_.bytes > limits::yaml_bytes)
      refuse(mark, fmt::format("aliases make this larger than the limit of {} bytes", limits::yaml_bytes));
    // yaml-cpp marks the missing value of `? key` before its key, and `location_at` is slow going backwards.
    furthest_ = std::max(furthest_, mark.pos);
    const Location where = source_.location_at(furthest_);
    event.line = where.line;
    event.column = where.column;
    event.content = static_cast<std::uint32_t>(events_.size());
    events_.push_back(std::move(event));
    return {events_.back().content, anchor, size};
  }

  void close(const Value& value) {
    if (value.anchor != YAML::NullAnchor) anchors_.insert_or_assign(value.anchor, value);
    if (open_.empty()) return;
    Value& parent = open_.back();
    ++events_[parent.event].children;
    parent.size.nodes += value.size.nodes;
    parent.size.bytes += value.size.bytes;
    parent.size.depth = std::max(parent.size.depth, value.size.depth + 1);
  }

  YamlSource& source_;
  std::vector<YamlEvent> events_;
  std::vector<Value> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  ExpandedSize total_{.nodes = 0};
  int document_start_ = -1;
  int furthest_ = 0;
};

[[noreturn]] void refuse_syntax(const YAML::Exception& error, YamlSource& source, const Location& open) {
  const Location where = source.location_at(std::max(error.mark.pos, 0));
  source.refuse_odd_indent(where.line);
  namespace message = YAML::ErrorMsg;
  const std::string_view rest = std::string_view{source.text()}.substr(
      std::min<std::size_t>(std::max(error.mark.pos, 0), source.text().size()));
  if (rest.starts_with("```"))
    throw InputError(where, "this line is a Markdown code fence, not YAML; delete it");
  if (rest.find_first_of("?@`%|>") == 0) throw InputError(where, needs_quotes(rest.front()));
  if (error.msg == message::END_OF_SEQ_FLOW) throw InputError(open, "this '[' lacks its ']', or a comma");
  if (error.msg == message::END_OF_MAP_FLOW) throw InputError(open, "this '{' lacks its '}', or a comma");
  const std::map<std::string_view, std::string_view> hints{
      {message::MAP_VALUE, "unexpected ':'; check the indent, and the colon and space of the line before"},
      {message::END_OF_MAP, "expected a key, in line with the keys before it"},
      {message::END_OF_SEQ, "expected a '-', in line with the items before it"},
      {message::BLOCK_ENTRY, "unexpected '-'; a list starts on a line of its own"},
      {message::EOF_IN_SCALAR, "the file ends inside a quotation; a closing quote is missing"},
      {message::ALIAS_NOT_FOUND, "a lone '*' needs quotes"},
      {message::ANCHOR_NOT_FOUND, "a lone '&' needs quotes"},
      {message::UNKNOWN_ANCHOR, "no anchor has this name; quote text that starts with '*'"}};
  const auto hint = hints.find(error.msg);
  throw InputError(where, hint == hints.end() ? "invalid YAML: " + error.msg : std::string{hint->second});
}

void emit_text(YAML::Emitter& out, const std::string& text, bool quoted) {
  // The emitter leaves some text plain that its own parser then reads as syntax.
  if (quoted || text == "<<" || text.starts_with("---") || text.starts_with("...") ||
      text.find_first_of("?:#\r") != std::string::npos)
    out << YAML::DoubleQuoted;
  out << text;
}

bool fits_a_line(const Node& node) {
  const auto is_word = [](const Node& child) {
    return child.children.empty() && (child.text.size() == 1 || child.text.find(' ') == std::string::npos);
  };
  return node.children.empty() || (node.is_list() && std::ranges::all_of(node.children, is_word));
}

void emit_node(YAML::Emitter& out, const Node& node, bool inline_form) {
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    emit_text(out, node.text, node.quoted);
  } else {
    if (inline_form || fits_a_line(node)) out << YAML::Flow;
    out << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children) {
      if (node.is_map()) emit_text(out, child.key, false);
      emit_node(out, child, inline_form);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Node parse_yaml(std::string_view text, const std::string& file) {
  YamlSource source{text, file};
  EventRecorder recorder{source};
  try {
    // yaml-cpp accepts an open quotation that runs to a final line break, but not one that runs into text.
    std::istringstream stream{source.text() + "\n#"};
    YAML::Parser parser{stream};
    while (parser.HandleNextDocument(recorder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_syntax(error, source, recorder.innermost_open());
  }
  return tree_of(recorder.events(), source.file());
}

std::string emit_yaml(const Node& node, bool inline_form) {
  YAML::Emitter out;
  out.SetNullFormat(YAML::LowerNull);
  emit_node(out, node, inline_form);
  return std::string{out.c_str(), out.size()} + (inline_form ? "" : "\n");
}

}  // namespace tapline
