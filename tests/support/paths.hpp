#pragma once

#include <string>

namespace tapline::testing {

/// The full path of a file in the checkout.
std::string source_path(const std::string& relative);
/// The full path of a file in the build folder, such as `bin/tapline`.
std::string build_path(const std::string& relative);

constexpr const char* fashion_training_images =
    "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz";
constexpr const char* wenquanyi_font = "/usr/share/fonts/X11/misc/wenquanyi_9pt.pcf";

}  // namespace tapline::testing
