#include "modules/sound/adaptation.hpp"

#include <algorithm>

namespace tapline::sound {

void Adaptation::apply(std::span<const std::int32_t> levels, std::span<std::uint8_t> bands) {
  constexpr int fraction_bits = 6;
  for (std::size_t band = 0; band < floors_.size(); ++band) {
    const std::int32_t level = levels[band] << fraction_bits;
    std::int32_t& floor = floors_[band];
    if (is_new_) floor = level;
    const std::int32_t above = level - floor;
    bands[band] = static_cast<std::uint8_t>(std::clamp(above >> fraction_bits, 0, 255));
    floor += above >> (above < 0 ? 3 : 7);
  }
  is_new_ = false;
}

}  // namespace tapline::sound
