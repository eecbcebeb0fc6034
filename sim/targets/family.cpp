#include "sim/targets/family.hpp"

#include <algorithm>
#include <array>

namespace tapline {
namespace {

constexpr std::array size_members{&Size::logic_cells, &Size::flip_flops, &Size::memory_luts,
                                  &Size::ram_blocks,  &Size::dsp_blocks, &Size::logic_um2,
                                  &Size::ram_um2,     &Size::area};

}  // namespace

std::span<const Family> families() {
  static const std::array all{
      ice40_family(),
      xc7_family(),
      standard_cell_family(),
  };
  return all;
}

const Family& family_named(std::string_view name) {
  return *std::ranges::find(families(), name, &Family::name);
}

Size& Size::operator+=(const Size& other) {
  for (const auto member : size_members) this->*member += other.*member;
  return *this;
}

Size Family::size_of(std::string_view cell) const {
  for (const auto& [prefix, size] : primitives) {
    if (cell.starts_with(prefix)) return size;
  }
  return {};
}

double Family::area_of(const Size& size) const {
  double area = 0;
  for (const auto member : size_members) area += size.*member * area_of_each.*member;
  return area;
}

bool Family::has_memory_luts() const {
  return std::ranges::any_of(ram_shapes, [](const RamShape& shape) { return shape.luts > 0; });
}

}  // namespace tapline
