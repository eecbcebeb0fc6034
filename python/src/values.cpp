#include <fmt/format.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "python/src/binding.hpp"

namespace tapline::python {
namespace {

bool is_text(py::handle value) {
  return py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value) ||
         py::hasattr(value, "__fspath__");
}

/// The lone surrogates by which Python spells a file name that is not UTF-8 turn back into its bytes.
std::string bytes_of(py::handle text) {
  const auto plain = py::reinterpret_steal<py::object>(PyOS_FSPath(text.ptr()));
  if (!plain) throw py::error_already_set();
  return py::bytes(py::isinstance<py::bytes>(plain) ? plain
                                                    : plain.attr("encode")("utf-8", "surrogateescape"));
}

std::string place_in(const std::string& parent, std::string key) {
  // A relative path would start from whatever precedes a slash in its place.
  std::ranges::replace(key, '/', '|');
  return fmt::format("{}['{}']", parent, key);
}

/// Converts one value, within the limits of a YAML file.
class NodeMaker {
 public:
  explicit NodeMaker(std::string name) : name_(std::move(name)) {}

  Node make(py::handle value, const std::string& place, std::uint64_t depth = 0) {
    if (depth > limits::yaml_depth)
      refuse(fmt::format("is nested past the limit of {} levels", limits::yaml_depth));
    if (++nodes_ > limits::yaml_nodes)
      refuse(fmt::format("has more than the limit of {} values", limits::yaml_nodes));
    Node node{.where = Location::in(place)};
    if (value.is_none()) return node;
    if (py::isinstance<py::bool_>(value))
      return Node::scalar(value.cast<bool>() ? "true" : "false", node.where);
    if (is_text(value)) return Node::scalar(bytes_of(value), node.where);
    // By its own `str`, since a float32 of 0.1 would otherwise gain digits.
    if (py::isinstance(value, number_)) return Node::scalar(py::str(value), node.where);
    if (py::isinstance(value, mapping_)) {
      node.type = Node::Type::map;
      for (const py::handle key : value) {
        const std::string name = make(key, place, depth + 1).as_text();
        Node& child = node.children.emplace_back(make(value[key], place_in(place, name), depth + 1));
        child.key = name;
        child.key_where = node.where;
      }
    } else if (py::hasattr(value, "ndim") && value.attr("ndim").cast<int>() == 0) {
      return make(value.attr("item")(), place, depth + 1);
    } else if (py::hasattr(value, "__len__") && py::hasattr(value, "__getitem__") &&
               !py::hasattr(value, "columns")) {
      node.type = Node::Type::list;
      for (const py::handle item : value)
        node.children.push_back(make(item, fmt::format("{}[{}]", place, node.children.size()), depth + 1));
    } else {
      node.fail(fmt::format("expected text, a number, a path, a list, a dict or None, found a {}",
                            Py_TYPE(value.ptr())->tp_name));
    }
    return node;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError(name_ + " " + cause); }

  std::string name_;
  py::object number_ = py::module_::import("numbers").attr("Number");
  py::object mapping_ = py::module_::import("collections.abc").attr("Mapping");
  std::uint64_t nodes_ = 0;
};

}  // namespace

std::string to_path(py::handle path) {
  std::string bytes = bytes_of(path);
  if (bytes.find('\0') != std::string::npos) throw InputError("a path cannot hold a NUL character");
  return bytes;
}

py::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

Node to_node(py::handle value, const std::string& name) { return NodeMaker(name).make(value, name); }

std::vector<Setting> to_settings(py::handle set) {
  const Node given = to_node(set, "set");
  if (given.is_scalar()) return {parse_setting(given.text)};
  std::vector<Setting> settings;
  settings.reserve(given.children.size());
  for (const Node& value : given.children) {
    if (given.is_list()) {
      settings.push_back(parse_setting(value.as_text()));
    } else if (value.text.starts_with('[') || value.text.starts_with('{')) {
      // A sweep's rows spell lists and maps this way.
      settings.push_back(parse_setting(value.key + "=" + value.text));
    } else {
      settings.push_back({value.key, value});
    }
  }
  return settings;
}

}  // namespace tapline::python
