#include "sim/report/page.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <stdexcept>

#include "modules/core/resource.hpp"
#include "modules/core/version.hpp"
#include "sim/patterns/frame_writer.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

TemplateData asset_texts(const std::vector<std::string>& names) {
  TemplateData texts = template_list();
  for (const std::string& name : names) texts.push_back(std::string{shipped_asset(name)});
  return texts;
}

}  // namespace

std::string render_template(std::string_view asset, const TemplateData& data) {
  kainjow::mustache::mustache page{std::string{shipped_asset(asset)}};
  page.set_custom_escape(
      [](const std::string& text) { return kainjow::mustache::html_escape(printable(text)); });
  std::string html = page.render(data);
  if (!page.is_valid()) throw std::logic_error(std::string{asset} + ": " + page.error_message());
  return html;
}

std::string png_url(Pixels pixels, Shape shape) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  const std::string png = encode_png(pixels, shape);
  std::string url = "data:image/png;base64,";
  return url.append(Base64(png.begin()), Base64(png.end())).append((3 - png.size() % 3) % 3, '=');
}

std::string json_for_script(std::string_view json) {
  std::string safe;
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string render_page(const Page& page) {
  TemplateData data;
  data.set("title", page.title);
  data.set("body", page.body);
  data.set("version", std::string{version()});
  data.set("shared_style", std::string{shipped_asset("page.css")});
  data.set("styles", asset_texts(page.styles));
  data.set("scripts", asset_texts(page.scripts));
  return render_template("page.html", data);
}

}  // namespace tapline
