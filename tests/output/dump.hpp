#pragma once

#include <cstdint>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace tapline::testing {

/// A value change dump, read by the standard's rules and with none of the writer's code.
class Dump {
 public:
  using Changes = std::map<std::uint64_t, std::string>;  ///< By time in femtoseconds; vectors at full width.

  explicit Dump(const std::string& text) {
    std::istringstream words(text);
    read_declarations(words);
    read_changes(words);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(codes_.size());
    for (const auto& entry : codes_) all.push_back(entry.first);
    return all;
  }
  /// `name` is below the scope `tapline`.
  const Changes& changes(const std::string& name) const { return changes_.at(codes_.at(name)); }
  const std::string& at(const std::string& name, std::uint64_t time) const {
    return std::prev(changes(name).upper_bound(time))->second;
  }
  std::uint64_t number_at(const std::string& name, std::uint64_t time) const {
    return std::stoull(at(name, time), nullptr, 2);
  }
  std::uint64_t end() const { return now_; }

  /// The last instant before each rising edge on which a channel's data crosses.
  std::vector<std::uint64_t> crossings(const std::string& channel) const {
    std::vector<std::uint64_t> times;
    for (const auto& [time, level] : changes("clk")) {
      if (level != "1" || time == changes("clk").begin()->first) continue;
      if (at(channel + ".valid", time - 1) == "1" && at(channel + ".ready", time - 1) == "1")
        times.push_back(time - 1);
    }
    return times;
  }

 private:
  static std::vector<std::string> until_end(std::istream& words) {
    std::vector<std::string> parts;
    for (std::string word; words >> word && word != "$end";) parts.push_back(word);
    return parts;
  }

  void read_declarations(std::istream& words) {
    const std::map<std::string, std::uint64_t> units{
        {"fs", 1}, {"ps", 1'000}, {"ns", 1'000'000}, {"us", 1'000'000'000}};
    std::vector<std::string> prefixes{""};
    for (std::string keyword; words >> keyword && keyword != "$enddefinitions";) {
      const std::vector<std::string> parts = until_end(words);
      if (keyword == "$scope")
        prefixes.push_back(prefixes.size() == 1 ? "" : prefixes.back() + parts[1] + ".");
      if (keyword == "$upscope") prefixes.pop_back();
      if (keyword == "$timescale") {
        unit_ = std::stoull(parts.front()) * units.at(parts.back().substr(parts.back().size() - 2));
      }
      if (keyword == "$var") {
        codes_[prefixes.back() + parts[3]] = parts[2];
        widths_[parts[2]] = std::stoull(parts[1]);
      }
    }
  }

  void read_changes(std::istream& words) {
    for (std::string word, code; words >> word;) {
      const std::string rest = word.substr(1);
      if (word[0] == '#') {
        now_ = std::stoull(rest) * unit_;
      } else if (word[0] == 'r' && words >> code) {
        changes_[code][now_] = std::to_string(std::stod(rest));
      } else if (word[0] == 'b' && words >> code) {
        changes_[code][now_] = std::string(widths_.at(code) - rest.size(), rest[0] == 'x' ? 'x' : '0') + rest;
      } else if (word[0] != '$') {
        changes_[rest][now_] = word.substr(0, 1);
      }
    }
  }

  std::map<std::string, std::string> codes_;
  std::map<std::string, std::size_t> widths_;
  std::map<std::string, Changes> changes_;
  std::uint64_t unit_ = 0;
  std::uint64_t now_ = 0;
};

}  // namespace tapline::testing
