#pragma once

#include <cstdint>

namespace tapline {

/// A bound on a search, in inner steps rather than seconds, so that every machine gives the same answer.
class Budget {
 public:
  explicit Budget(std::uint64_t limit) : limit_(limit) {}

  void spend(std::uint64_t work) { spent_ += work; }
  /// A look into the corpus may miss the cache, so it counts for more.
  void spend_looks(std::uint64_t looks) { spend(4 * looks); }
  std::uint64_t spent() const { return spent_; }
  bool exhausted() const { return spent_ > limit_; }

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

}  // namespace tapline
