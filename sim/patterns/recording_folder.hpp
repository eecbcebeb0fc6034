#pragma once

#include <string>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The recordings in a folder, and the labels that their paths give them.
struct RecordingFolder {
  struct Item {
    std::string path;  ///< A file, or a folder of pictures.
    std::string label;
    std::size_t pictures = 0;
  };

  std::vector<Item> items;
  std::vector<std::string> warnings;
};

/// `options` is one value of a config's `data`, whose `file` is a folder. Throws InputError.
RecordingFolder list_recordings(const Node& options);

}  // namespace tapline
