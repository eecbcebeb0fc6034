#pragma once

#include <kainjow/mustache.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "modules/core/frame.hpp"

namespace tapline {

using TemplateData = kainjow::mustache::data;
using TemplateObject = kainjow::mustache::object;

inline TemplateData template_list() { return TemplateData::type::list; }
/// For a section that is left out unless the condition holds. An empty text would not hide it.
inline TemplateData text_if(bool condition, const std::string& text) {
  return condition ? TemplateData{text} : TemplateData{false};
}

/// Fills a Mustache template from an assets/ folder. `{{name}}` is always text, in an element or a quoted
/// attribute; `{{{name}}}` is for markup of our own.
std::string render_template(std::string_view asset, const TemplateData& data);

/// A grey picture as a `data:` URL.
std::string png_url(Pixels pixels, Shape shape);

/// JSON that is safe inside `<script type="application/json">`.
std::string json_for_script(std::string_view json);

/// A whole HTML file that needs no other, and whose policy forbids the browser to fetch any.
struct Page {
  std::string title;                   ///< Text.
  std::string body;                    ///< Markup.
  std::vector<std::string> styles{};   ///< Assets that follow the shared page.css.
  std::vector<std::string> scripts{};  ///< Assets that run after the body, in order.
};

std::string render_page(const Page& page);

}  // namespace tapline
