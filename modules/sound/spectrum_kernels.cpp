#include "modules/sound/spectrum_kernels.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/sound/spectrum_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::sound::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Reals = hn::Vec<decltype(tag)>;

/// One point of each of several windows.
struct Point {
  Reals real;
  Reals imaginary;
};

HWY_INLINE Point load(const double* points, std::size_t at) {
  return {Load(tag, points + 2 * at * lanes), Load(tag, points + (2 * at + 1) * lanes)};
}

HWY_INLINE void store(const Point& point, double* points, std::size_t at) {
  Store(point.real, tag, points + 2 * at * lanes);
  Store(point.imaginary, tag, points + (2 * at + 1) * lanes);
}

HWY_INLINE Point plus(const Point& a, const Point& b) {
  return {Add(a.real, b.real), Add(a.imaginary, b.imaginary)};
}
HWY_INLINE Point minus(const Point& a, const Point& b) {
  return {Sub(a.real, b.real), Sub(a.imaginary, b.imaginary)};
}
HWY_INLINE Point times_minus_i(const Point& a) { return {a.imaginary, Neg(a.real)}; }

HWY_INLINE Point turned(const Point& a, const std::complex<double>& turn) {
  const Reals cosine = Set(tag, turn.real());
  const Reals sine = Set(tag, turn.imag());
  return {Sub(Mul(a.real, cosine), Mul(a.imaginary, sine)), Add(Mul(a.real, sine), Mul(a.imaginary, cosine))};
}

/// Transforms four points that lie `gap` apart, and turns result k by `turns[k * angle]`.
HWY_INLINE void butterfly_of_4(double* points, std::size_t gap, const std::complex<double>* turns,
                               std::size_t angle) {
  const Point even_sum = plus(load(points, 0), load(points, 2 * gap));
  const Point even_change = minus(load(points, 0), load(points, 2 * gap));
  const Point odd_sum = plus(load(points, gap), load(points, 3 * gap));
  const Point odd_change = times_minus_i(minus(load(points, gap), load(points, 3 * gap)));
  store(plus(even_sum, odd_sum), points, 0);
  store(turned(plus(even_change, odd_change), turns[angle]), points, gap);
  store(turned(minus(even_sum, odd_sum), turns[2 * angle]), points, 2 * gap);
  store(turned(minus(even_change, odd_change), turns[3 * angle]), points, 3 * gap);
}

/// The same for any radix up to 11. `turns[root]` is the radix's own root of unity.
HWY_INLINE void butterfly(std::size_t radix, std::size_t root, double* points, std::size_t gap,
                          const std::complex<double>* turns, std::size_t angle) {
  std::array<Point, 11> inputs;
  for (std::size_t at = 0; at < radix; ++at) inputs[at] = load(points, at * gap);
  for (std::size_t result = 0; result < radix; ++result) {
    Point sum = inputs[0];
    for (std::size_t at = 1, power = 0; at < radix; ++at) {
      power += power + result < radix ? result : result - radix;
      sum = plus(sum, turned(inputs[at], turns[power * root]));
    }
    store(turned(sum, turns[result * angle]), points, result * gap);
  }
}

/// By decimation in frequency: each pass splits every block into `radix` shorter ones.
void transform(const SpectrumPlan& plan, double* points) {
  const std::size_t size = plan.turns.size();
  const std::complex<double>* const turns = plan.turns.data();
  std::size_t length = size / 2;
  for (const std::size_t radix : plan.radices) {
    const std::size_t gap = length / radix;
    const std::size_t angle = size / length;
    const std::size_t root = size / radix;
    for (std::size_t block = 0; block < size / 2; block += length) {
      for (std::size_t at = 0; at < gap; ++at) {
        double* const first = points + 2 * (block + at) * lanes;
        radix == 4 ? butterfly_of_4(first, gap, turns, at * angle)
                   : butterfly(radix, root, first, gap, turns, at * angle);
      }
    }
    length = gap;
  }
}

/// `sums` has a band more at each end.
void add_to_bands(const SpectrumPlan& plan, const double* points, double* sums) {
  for (std::size_t number = 0; number < plan.bins.size(); ++number) {
    const SpectrumPlan::Bin& bin = plan.bins[number];
    const Point own = load(points, bin.point);
    Point mirror = load(points, bin.mirror_point);
    mirror.imaginary = Neg(mirror.imaginary);
    // These two terms are twice the transforms of the even and of the odd samples.
    const Point twice =
        plus(plus(own, mirror), turned(times_minus_i(minus(own, mirror)), plan.turns[number]));
    const Reals power = Add(Mul(twice.real, twice.real), Mul(twice.imaginary, twice.imaginary));
    double* const falling = sums + bin.rising_band * lanes;
    Store(Add(Load(tag, falling), Mul(power, Set(tag, (1 - bin.share) / 4))), tag, falling);
    Store(Add(Load(tag, falling + lanes), Mul(power, Set(tag, bin.share / 4))), tag, falling + lanes);
  }
}

std::vector<double> band_powers(const SpectrumPlan& plan, std::span<const float> samples,
                                std::span<const std::size_t> starts) {
  const std::size_t room = (plan.turns.size() + plan.bands + 2) * lanes;
  const auto scratch = hwy::AllocateAligned<double>(room);
  if (!scratch) throw std::bad_alloc();
  double* const points = scratch.get();
  double* const sums = points + plan.turns.size() * lanes;
  std::vector<double> powers(starts.size() * plan.bands);
  for (std::size_t first = 0; first < starts.size(); first += lanes) {
    const std::size_t windows = std::min(lanes, starts.size() - first);
    std::fill_n(points, room, 0);
    for (std::size_t lane = 0; lane < windows; ++lane) {
      const std::span<const float> rest = samples.subspan(starts[first + lane]);
      const std::size_t count = std::min(rest.size(), plan.window.size());
      for (std::size_t at = 0; at < count; ++at) points[at * lanes + lane] = rest[at] * plan.window[at];
    }
    transform(plan, points);
    add_to_bands(plan, points, sums);
    for (std::size_t lane = 0; lane < windows; ++lane) {
      for (std::size_t band = 0; band < plan.bands; ++band)
        powers[(first + lane) * plan.bands + band] = sums[(band + 1) * lanes + lane];
    }
  }
  return powers;
}

}  // namespace
}  // namespace tapline::sound::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::sound {

HWY_EXPORT(band_powers);

std::vector<double> band_powers(const SpectrumPlan& plan, std::span<const float> samples,
                                std::span<const std::size_t> starts) {
  return HWY_DYNAMIC_DISPATCH(band_powers)(plan, samples, starts);
}

}  // namespace tapline::sound
#endif
