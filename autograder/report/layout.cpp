#include "autograder/report/layout.hpp"

#include <fmt/format.h>

#include <set>

#include "autograder/compile/installation.hpp"
#include "autograder/course/location.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t longest_excerpt_line = 400;

}  // namespace

std::string program_name() {
  const fs::path program = launcher();
  if (program.is_relative()) return program;
  const std::string shown = shown_path(program);
  return shell_quote(contains(shown, "/") ? shown : "./" + shown);
}

std::string step_command(std::string_view command, std::string_view lab, std::string_view step,
                         const std::string& course) {
  return fmt::format("{} {} {} --step {}{}", program_name(), command, number_of(lab),
                     number_of(step), course.empty() ? "" : " --course " + shell_quote(course));
}

std::string painted(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

fs::path lesson_file(const std::string& kind) {
  return installation().source_root / "autograder/lessons" / (kind + ".cu");
}

std::string paragraph(std::string_view label, std::string_view text) {
  std::string wrapped(label);
  std::size_t column = label.size();
  for (const std::string& word : words_of(text)) {
    if (column > label.size()) {
      const bool fits = column + 1 + word.size() <= page_width;
      wrapped += fits ? " " : '\n' + std::string(label.size(), ' ');
      column = fits ? column + 1 : label.size();
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped + '\n';
}

std::string excerpt(std::string_view text, std::string_view prefix, std::size_t most_lines,
                    bool keep_end) {
  std::vector<std::string_view> lines = lines_of(text);
  std::string cut;
  if (lines.size() > most_lines) {
    cut = fmt::format("{}... {} more lines\n", prefix, with_commas(lines.size() - most_lines));
    if (keep_end) lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(most_lines));
    lines.resize(most_lines);
  }
  std::string kept;
  for (const std::string_view line : lines) {
    kept += fmt::format("{}{}{}\n", prefix, printable(line.substr(0, longest_excerpt_line)),
                        line.size() > longest_excerpt_line ? "..." : "");
  }
  return keep_end ? cut + kept : kept + cut;
}

std::string findings_text(std::span<const sim::Finding> findings, bool colour) {
  std::error_code ignored;
  const sim::RenderOptions options = {.colour = colour, .base = fs::current_path(ignored)};
  std::string text;
  std::set<std::string> kinds;
  for (const sim::Severity severity : {sim::Severity::error, sim::Severity::warning}) {
    for (sim::Finding finding : findings) {
      if (finding.severity != severity) continue;
      if (kinds.insert(finding.kind).second && fs::exists(lesson_file(finding.kind))) {
        finding.help.push_back(fmt::format("run `{} explain {}`", program_name(), finding.kind));
      }
      text += '\n' + sim::render(finding, options);
    }
  }
  return text;
}

}  // namespace gpulab
