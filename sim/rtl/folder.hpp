#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/io/scratch_folder.hpp"

namespace tapline::rtl {

/// Replaces an export as a whole, and leaves the user's work alone. The new files are written apart, and then
/// moved in. The file tapline.sums lists the hash of each, which tells the next export what has been edited.
class ExportFolder {
 public:
  /// Throws InputError if the export that is there has been edited, unless `keep_design` keeps those edits.
  ExportFolder(std::string folder, bool keep_design);

  /// Where to write the new export's file of this name.
  std::string add(const std::string& name);
  /// Throws InputError if a file of the user's is in the way. After any error, the folder is as it was.
  /// Returns the files that `keep_design` kept although the new export's differ.
  std::vector<std::string> commit();

 private:
  using Hashes = std::map<std::string, std::string>;

  /// The files of the folder that make way. Takes those that stay out of the new export, and into `sums`.
  std::set<std::string> outgoing(Hashes& sums);
  /// The same, among the files that the `old` export listed.
  std::set<std::string> outgoing_of_export(const Hashes& old, Hashes& sums);
  void keep(const std::string& name, const Hashes& sums);

  std::string folder_;
  bool keep_design_;
  ScratchFolder stage_;
  std::set<std::string> names_;
  std::vector<std::string> kept_;
};

}  // namespace tapline::rtl
