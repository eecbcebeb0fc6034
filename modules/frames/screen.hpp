#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modules/frames/closeness.hpp"
#include "modules/frames/search_kernels.hpp"
#include "modules/frames/store_contents.hpp"

namespace tapline {

class Sketches;

/// A growing list of rows, which rules most of them out without reading their pixels: by packed bits while
/// all are binary, and otherwise by sketches. It builds either only when a search needs it.
class Screen {
 public:
  Screen(std::size_t pixels, Metric metric);
  ~Screen();

  std::size_t size() const { return rows_.size(); }
  const Row& operator[](std::size_t row) const { return rows_[row]; }
  void append(Row row);
  /// Goes on with the basis of a screen of similar rows, or with what that has saved up for one.
  void inherit(const Screen& other);

  /// An upper bound on a row's closeness, given its exact overlap with a query.
  float closeness(std::size_t row, std::uint64_t overlap, float weight) const {
    return static_cast<float>(static_cast<std::int64_t>(overlap)) * scales_[row] - weight * offsets_[row];
  }

  struct Bounds {
    float* of_row;  ///< In whole blocks. Rows outside the range have minus infinity.
    std::size_t likeliest;
  };

  /// Upper bounds on the closeness of the rows from `first` on, unless reading them all is as cheap.
  std::optional<Bounds> bound(Row query, std::size_t first);

 private:
  std::size_t bound_by_bits(Row query, const kernels::Scan& scan);
  std::size_t bound_by_sketches(Row query, const kernels::Scan& scan);
  /// Makes sketches once searches without them have cost as much as making them does.
  void consider_sketches(std::size_t rows_to_search);

  std::size_t pixels_;
  Metric metric_;
  std::vector<Row> rows_;
  std::vector<float> scales_;
  std::vector<float> offsets_;
  std::vector<float> bounds_;

  bool all_binary_ = true;
  std::size_t packed_ = 0;
  std::vector<std::uint32_t> bits_;
  std::vector<std::uint32_t> frame_bits_;

  std::unique_ptr<Sketches> sketches_;
  std::size_t size_when_sketched_ = 0;
  std::size_t searched_since_ = 0;
};

}  // namespace tapline
