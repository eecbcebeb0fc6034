#include "sim/session/reply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/output/pictures.hpp"
#include "sim/report/page.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_pictures = 16;
constexpr std::size_t most_points = 500;
constexpr std::size_t most_lines = 4;
constexpr std::size_t longest_side = 64;

bool is_drawn_as_lines(Shape shape) { return shape.height == 1 && shape.width <= most_lines; }

/// An SVG path for each channel, broken at gaps. x counts frames from `start`, and y levels from the top.
void add_lines(TemplateData& lines, const Preview& preview, std::size_t start, const std::string& colour) {
  for (std::size_t channel = 0; channel < preview.shape.width; ++channel) {
    std::string path;
    for (std::size_t at = 0; at < preview.frames.size(); ++at) {
      if (preview.frames[at].empty()) continue;
      const bool begins = at == 0 || preview.frames[at - 1].empty();
      // A line of no length still shows, as a dot.
      path += fmt::format("{}{} {}{}", begins ? 'M' : 'L', start + at, 255 - preview.frames[at][channel],
                          begins ? "h0" : "");
    }
    lines.push_back(TemplateObject{{"path", path}, {"colour", colour}});
  }
}

std::string title_of(std::string_view name, const Preview& preview) {
  if (preview.frames.size() == preview.length) return std::string{name};
  return fmt::format("{}: the {} {} of {}", name, preview.first > 0 ? "last" : "first", preview.frames.size(),
                     counted(preview.length, "frame"));
}

TemplateData strip_of(std::string_view name, const Preview& preview) {
  TemplateData pictures = template_list();
  for (const std::vector<std::uint8_t>& pixels : preview.frames) {
    const Thumbnail picture = thumbnail_of(pixels, preview.shape, longest_side);
    pictures.push_back(
        TemplateData{"address", text_if(!pixels.empty(), png_url(picture.pixels, picture.shape))});
  }
  return TemplateObject{{"title", title_of(name, preview)}, {"pictures", pictures}};
}

std::string summary_of(const Reply& reply) {
  const std::size_t size = reply.frames ? reply.frames->layout.axes.front() : reply.labels.size();
  std::string text = counted(size, reply.frames ? "frame" : "label");
  if (!reply.answers.empty()) {
    const auto answered = static_cast<std::uint64_t>(std::ranges::count_if(reply.answers, &Token::is_frame));
    text = fmt::format("{} of {} answered", with_commas(answered), with_commas(size));
  }
  if (reply.stop) text += fmt::format("; stop: {}", name_of(*reply.stop));
  return fmt::format("{}; {}", text, counted(reply.cycles.count, "cycle"));
}

std::string labels_text(const std::vector<std::string>& labels) {
  std::string text = labels.size() > most_pictures ? "…" : "";
  for (const std::string& label : std::span{labels}.last(std::min(labels.size(), most_pictures)))
    text += (text.empty() ? "" : ", ") + (label.empty() ? "(none)" : label);
  return text;
}

}  // namespace

Preview Preview::of(std::size_t length, Shape shape, const std::function<Pixels(std::size_t)>& pixels_at,
                    bool from_end) {
  const std::size_t kept = std::min(length, is_drawn_as_lines(shape) ? most_points : most_pictures);
  Preview preview{shape, length, from_end ? length - kept : 0};
  for (std::size_t at = 0; at < kept; ++at) {
    const Pixels pixels = pixels_at(preview.first + at);
    preview.frames.emplace_back(pixels.begin(), pixels.end());
  }
  return preview;
}

std::string html_of(const Reply& reply) {
  TemplateData strips = template_list();
  TemplateData lines = template_list();
  std::string legend;
  std::size_t width = 0;
  const auto add = [&](std::string_view name, const Preview& preview, std::size_t start,
                       const std::string& colour) {
    if (preview.frames.empty()) return;
    if (!is_drawn_as_lines(preview.shape)) {
      strips.push_back(strip_of(name, preview));
      return;
    }
    add_lines(lines, preview, start, colour);
    legend += fmt::format("{}{}, in {}", legend.empty() ? "" : "; ", title_of(name, preview), colour);
    width = std::max(width, start + preview.frames.size());
  };
  add("cue", reply.cue, 0, "grey");
  // A recall follows its cue, and each forecast is drawn over the frame that it is for.
  add("output", reply.output, reply.stop ? reply.cue.frames.size() : 1, "orange");
  const TemplateObject chart{{"width", std::to_string(width + 1)}, {"lines", lines}, {"legend", legend}};
  return render_template("reply.html",
                         TemplateObject{{"summary", summary_of(reply)},
                                        {"labels", text_if(!reply.labels.empty(), labels_text(reply.labels))},
                                        {"strips", strips},
                                        {"chart", width > 0 ? TemplateData{chart} : TemplateData{false}}});
}

}  // namespace tapline
