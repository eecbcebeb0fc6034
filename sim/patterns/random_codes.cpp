#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "modules/core/random.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/source.hpp"

namespace tapline {
namespace {

/// n choose k, or `cap` if that is less.
std::uint64_t combinations(std::uint64_t n, std::uint64_t k, std::uint64_t cap) {
  std::uint64_t count = 1;
  for (std::uint64_t i = 0; i < std::min(k, n - k) && count < cap; ++i) count = count * (n - i) / (i + 1);
  return std::min(count, cap);
}

class RandomCodes final : public PatternSource {
 public:
  RandomCodes(Shape shape, std::size_t active, std::uint64_t seed, FrameStores& stores,
              const NameTable& names)
      : shape_(shape),
        active_(active),
        seed_(seed),
        capacity_(combinations(shape.pixels(), active, limits::data_bytes)),
        frames_(stores.of_size(shape.pixels())),
        names_(names),
        code_(shape.pixels()) {}

  Shape shape() const override { return shape_; }
  Naming naming() const override { return Naming::coded; }

  FrameId make(std::string_view name, const Location& where) override {
    check_room(names_.distinct().size() + 1, where);
    Random random{seed_, XXH3_64bits(name.data(), name.size())};
    FrameId frame = draw(random);
    while (names_.is_named(frame)) frame = draw(random);
    return frame;
  }

  std::string name_at(std::uint64_t number, const Location& /*where*/) override {
    return std::to_string(number);
  }

  void check_room(std::uint64_t count, const Location& where) const override {
    if (count > limits::data_bytes / code_.size()) {
      throw InputError(where, fmt::format("{} random codes of {} pixels are past the limit of {} bytes",
                                          count, code_.size(), limits::data_bytes));
    }
    if (count > capacity_) {
      throw InputError(where,
                       fmt::format("the random codes have run out: {} active of {} pixels gives only {} "
                                   "distinct codes; raise 'size' or change 'active'",
                                   active_, code_.size(), capacity_));
    }
  }

 private:
  /// Floyd's sampling: one draw per active pixel.
  FrameId draw(Random& random) {
    std::ranges::fill(code_, 0);
    for (std::size_t last = code_.size() - active_; last < code_.size(); ++last) {
      const std::size_t pick = random.below(last + 1);
      code_[code_[pick] == 0 ? pick : last] = 255;
    }
    return frames_.intern(code_);
  }

  Shape shape_;
  std::size_t active_;
  std::uint64_t seed_;
  std::uint64_t capacity_;
  FrameStore& frames_;
  const NameTable& names_;
  std::vector<std::uint8_t> code_;
};

}  // namespace

std::unique_ptr<PatternSource> random_source(const Node& options, std::uint64_t seed, FrameStores& stores,
                                             const NameTable& names) {
  options.allow_keys({"size", "active"});
  const Shape shape = shape_in(options.at("size"));
  const Node* active = options.find("active");
  const std::size_t count = active ? active->as_whole(1, shape.pixels()) : (shape.pixels() + 1) / 2;
  return std::make_unique<RandomCodes>(shape, count, seed, stores, names);
}

}  // namespace tapline
