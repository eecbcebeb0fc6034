#include "topologies/config/yaml.hpp"

#include <fmt/format.h>
#include <utf8.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/events.hpp"
#include "topologies/config/source.hpp"

namespace tapline {
namespace {

using namespace std::string_view_literals;

std::string needs_quotes(char mark) {
  return fmt::format("YAML reads the '{}' here as syntax; put the whole word in quotes", mark);
}

/// What a value amounts to once its aliases are expanded.
struct Extent {
  std::uint64_t nodes = 1;
  std::uint64_t bytes = 0;
  std::uint64_t depth = 0;
};

/// Records a document, and refuses one that is past a limit before any alias is expanded.
class EventRecorder : public YAML::EventHandler {
 public:
  explicit EventRecorder(YamlSource& source) : source_(source) {}

  const std::vector<YamlEvent>& events() const { return events_; }

  /// yaml-cpp notices a missing bracket only where it gives up, so this names the place that opened it.
  Location innermost_open() const { return open_.empty() ? source_.file() : place_of(open_.back().event); }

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
    if (!utf8::is_valid(value.begin(), value.end()))
      refuse(mark, "this value is not UTF-8; save the file as UTF-8");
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
    const Value alias = add(mark, {}, YAML::NullAnchor, found->second.extent);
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
    Extent extent;
  };

  Location place_of(std::size_t event) const {
    return {source_.file().file, events_[event].line, events_[event].column};
  }
  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view cause) const {
    throw InputError(source_.place(mark.pos), cause);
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

  Value add(const YAML::Mark& mark, YamlEvent event, YAML::anchor_t anchor, Extent extent = {}) {
    if (open_.empty() && !events_.empty())
      refuse(mark, "a second YAML document starts here, and a file may hold only one");
    if (open_.size() + extent.depth > limits::yaml_depth) refuse(mark, too_deep());
    total_.nodes += extent.nodes;
    total_.bytes += extent.bytes;
    if (total_.nodes > limits::yaml_nodes) refuse(mark, too_many_values());
    if (total_.bytes > limits::yaml_bytes)
      refuse(mark, fmt::format("aliases make this larger than the limit of {} bytes", limits::yaml_bytes));
    // The missing value of `? key` is marked before its key, and a step back is slow.
    furthest_ = std::max(furthest_, mark.pos);
    const Location where = source_.place(furthest_);
    event.line = where.line;
    event.column = where.column;
    event.content = static_cast<std::uint32_t>(events_.size());
    events_.push_back(std::move(event));
    return {events_.back().content, anchor, extent};
  }

  void close(const Value& value) {
    if (value.anchor != YAML::NullAnchor) anchors_.insert_or_assign(value.anchor, value);
    if (open_.empty()) return;
    Value& parent = open_.back();
    ++events_[parent.event].children;
    parent.extent.nodes += value.extent.nodes;
    parent.extent.bytes += value.extent.bytes;
    parent.extent.depth = std::max(parent.extent.depth, value.extent.depth + 1);
  }

  YamlSource& source_;
  std::vector<YamlEvent> events_;
  std::vector<Value> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  Extent total_{.nodes = 0};
  int document_start_ = -1;
  int furthest_ = 0;
};

[[noreturn]] void refuse_syntax(const YAML::Exception& error, YamlSource& source, const Location& open) {
  const Location where = source.place(std::max(error.mark.pos, 0));
  source.refuse_odd_indent(where.line);
  namespace message = YAML::ErrorMsg;
  const std::string_view rest = std::string_view{source.text()}.substr(
      std::min<std::size_t>(std::max(error.mark.pos, 0), source.text().size()));
  if (rest.starts_with("```"))
    throw InputError(where, "this line is Markdown's fence, and no YAML; delete it");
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
