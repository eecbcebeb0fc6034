#include <fmt/format.h>

#include <algorithm>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/source.hpp"

namespace tapline {
namespace {

constexpr Shape letter_shape{11, 11};

class Letters final : public PatternSource {
 public:
  Letters(FrameStores& stores, NameTable& names) {
    std::string drawing{shipped_asset("letters.txt")};
    std::erase(drawing, '\n');
    std::vector<std::uint8_t> pixels(letter_shape.pixels());
    // Each letter's name is followed by its pixels.
    for (std::size_t at = 0; at < drawing.size(); at += 1 + pixels.size()) {
      std::ranges::transform(drawing.substr(at + 1, pixels.size()), pixels.begin(),
                             [](char mark) -> std::uint8_t { return mark == '#' ? 255 : 0; });
      names.add(drawing.substr(at, 1), stores.of_size(pixels.size()).intern(pixels));
      order_ += drawing[at];
    }
  }

  Shape shape() const override { return letter_shape; }
  Naming naming() const override { return Naming::listed; }

  FrameId make(std::string_view name, const Location& where) override {
    throw InputError(where,
                     fmt::format("no pattern is named {}: the shipped letters are A-Z and 0-9; for other "
                                 "names, set 'patterns' to a font or to random codes",
                                 in_quotes(name)));
  }

  std::string name_at(std::uint64_t number, const Location& where) override {
    if (number < order_.size()) return order_.substr(number, 1);
    throw InputError(where,
                     fmt::format("there is no pattern number {}: the shipped letters are numbered 0..{}; "
                                 "for more, set 'patterns' to random codes",
                                 number, order_.size() - 1));
  }

 private:
  std::string order_;
};

}  // namespace

std::unique_ptr<PatternSource> letter_source(FrameStores& stores, NameTable& names) {
  return std::make_unique<Letters>(stores, names);
}

}  // namespace tapline
