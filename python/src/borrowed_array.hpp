#pragma once

#include <pybind11/stl.h>

#include "python/src/binding.hpp"
#include "sim/session/converter.hpp"

namespace tapline::python {

/// Keeps a Python buffer exported while C++ reads it. Make and destroy it with the GIL held.
class BorrowedArray {
 public:
  BorrowedArray(const py::buffer& array, std::string name) : info_(array.request()) {
    if (PyBuffer_IsContiguous(info_.view(), 'C') == 0) throw py::value_error("expected a contiguous array");
    view_ = {{type_of(info_), {info_.shape.begin(), info_.shape.end()}},
             {static_cast<const char*>(info_.ptr), static_cast<std::size_t>(info_.size * info_.itemsize)},
             std::move(name)};
    if (!py::hasattr(array, "headings")) return;
    view_.layout.headings = array.attr("headings").cast<std::vector<std::string>>();
    if (info_.shape.empty() || std::ssize(view_.layout.headings) != info_.shape.back() || info_.ndim > 2)
      throw py::value_error("expected a heading for each column");
  }

  const ArrayView& view() const { return view_; }

 private:
  static NumberType type_of(const py::buffer_info& info) {
    for (const auto& [kind, codes] :
         {std::pair<char, std::string_view>{'b', "?"}, {'u', "BHILQ"}, {'i', "bhilq"}, {'f', "efd"}}) {
      if (info.format.size() == 1 && codes.find(info.format) != std::string_view::npos)
        return {kind, static_cast<std::size_t>(info.itemsize)};
    }
    throw py::value_error("expected an aligned array of numbers in the native byte order");
  }

  py::buffer_info info_;
  ArrayView view_;
};

/// As NumPy spells it, such as `f8`.
inline std::string type_name(NumberType type) { return type.kind + std::to_string(type.bytes); }

/// The lowest and the highest value of each.
inline std::vector<std::pair<double, double>> ends_of(const Scales& scales) {
  std::vector<std::pair<double, double>> ends;
  for (const Scale& scale : scales) ends.emplace_back(scale.lowest(), scale.highest());
  return ends;
}

}  // namespace tapline::python
