// Reads the YAML files of a course.
#pragma once

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "autograder/grading/rules.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {

inline constexpr int course_format = 1;
inline constexpr int most_points = 10'000;
inline constexpr std::size_t largest_yaml_file = std::size_t{1} << 20;

/// A place in a YAML file. Whatever is wrong with it is reported at its line.
class Entry {
 public:
  /// The top of a file, whose `format` is checked.
  static Entry open(const fs::path& path) {
    return parse(read_file(path, largest_yaml_file), shown_path(path));
  }

  static Entry parse(const std::string& text, const std::string& file) {
    try {
      Entry top(YAML::Load(text), file, "the file", 1);
      const Entry format = top.get("format");
      if (format.text() == std::to_string(course_format)) return top;
      format.fail(fmt::format("this gpulab reads format {}, not {}", course_format, format.text()));
    } catch (const YAML::Exception& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", file, error.mark.line + 1, error.msg));
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(place() + ": " + cause);
  }

  [[nodiscard]] std::string place() const { return fmt::format("{}:{}", file_, line_); }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_null() const { return node_.IsNull(); }
  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool has(const std::string& key) const { return node_.IsMap() && node_[key]; }

  [[nodiscard]] std::vector<Entry> members() const {
    if (!node_.IsMap()) fail(name_ + " must hold 'key: value' pairs");
    std::vector<Entry> members;
    std::set<std::string> seen;
    for (const auto& pair : node_) {
      members.push_back({pair.second, file_, pair.first.Scalar(), pair.first.Mark().line + 1});
      if (!seen.insert(members.back().name_).second) {
        members.back().fail(members.back().name_ + " is given twice");
      }
    }
    return members;
  }

  void allow_only(const std::vector<std::string>& keys) const {
    for (const Entry& member : members()) {
      if (std::ranges::count(keys, member.name_) > 0) continue;
      member.fail(
          fmt::format("unknown key '{}'; the keys here are {}", member.name_, join(keys, ", ")));
    }
  }

  /// The member, or else that of `defaults`. A null one counts as dropped.
  [[nodiscard]] std::optional<Entry> find(const std::string& key,
                                          const Entry* defaults = nullptr) const {
    for (const Entry& member : members()) {
      if (member.name_ == key) return member.is_null() ? std::nullopt : std::optional(member);
    }
    return defaults != nullptr ? defaults->find(key) : std::nullopt;
  }

  [[nodiscard]] Entry get(const std::string& key, const Entry* defaults = nullptr) const {
    const auto member = find(key, defaults);
    if (!member) fail(key + " is missing");
    return *member;
  }

  [[nodiscard]] std::vector<Entry> items() const {
    if (!node_.IsSequence()) fail(name_ + " must be a list");
    std::vector<Entry> items;
    for (const YAML::Node& item : node_) {
      items.push_back({item, file_, "each of " + name_, item.Mark().line + 1});
    }
    return items;
  }

  [[nodiscard]] std::string text() const {
    if (node_.IsMap()) fail(name_ + " must be text; put quotes around text that has ': ' in it");
    if (!node_.IsScalar() || trim(node_.Scalar()).empty()) fail(name_ + " must be text");
    return std::string(trim(node_.Scalar()));
  }

  /// Text that a person wrote for people to read, such as a hint or a reason.
  [[nodiscard]] std::string sentence() const { return text(); }

  /// A list of texts, or a single one.
  [[nodiscard]] std::vector<std::string> texts() const {
    if (node_.IsScalar()) return {text()};
    std::vector<std::string> texts;
    for (const Entry& item : items()) texts.push_back(item.text());
    return texts;
  }

  [[nodiscard]] std::uint64_t whole(std::uint64_t least, std::uint64_t most) const {
    const auto value = parse_number<std::uint64_t>(node_.Scalar());
    if (!value || *value < least || *value > most) {
      fail(fmt::format("{} must be a whole number from {} to {}", name_, least, most));
    }
    return *value;
  }

  [[nodiscard]] double real() const {
    const auto value = parse_number<double>(node_.Scalar());
    if (!value || !std::isfinite(*value)) fail(name_ + " must be a number");
    return *value;
  }

  [[nodiscard]] double speedup() const {
    if (real() > least_real_speedup) return real();
    fail(fmt::format("a speedup must be above {}", least_real_speedup));
  }

  [[nodiscard]] bool truth() const {
    if (node_.Scalar() != "true" && node_.Scalar() != "false") {
      fail(name_ + " must be true or false");
    }
    return node_.Scalar() == "true";
  }

 private:
  Entry(const YAML::Node& node, std::string file, std::string name, int line)
      : node_(node), file_(std::move(file)), name_(std::move(name)), line_(line) {}

  YAML::Node node_;
  std::string file_;
  std::string name_;
  int line_;
};

}  // namespace gpulab
