// Pieces of text that the reports of `grade`, `run` and `list` share.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "autograder/system/files.hpp"
#include "simulator/device.hpp"

namespace gpulab {

/// What the user types to start gpulab from here.
std::string program_name();

/// "./gpulab hint 03 --step 2". `course` is the value of --course, or empty.
std::string step_command(std::string_view command, std::string_view lab, std::string_view step,
                         const std::string& course);

/// In a terminal's style, such as "1;32", where `colour` is set.
std::string painted(std::string_view text, std::string_view style, bool colour);

/// The example program whose opening comment teaches a kind of finding. It may not exist.
fs::path lesson_file(const std::string& kind);

/// `label`, then `text` wrapped to 100 columns and aligned after the label.
std::string paragraph(std::string_view label, std::string_view text);

/// Each line after `prefix`. Past `most_lines`, the rest, or with `keep_end` the start, is counted.
std::string excerpt(std::string_view text, std::string_view prefix, std::size_t most_lines,
                    bool keep_end);

/// Errors before warnings, each after an empty line. The first of a kind points to its lesson.
std::string findings_text(std::span<const sim::Finding> findings, bool colour);

}  // namespace gpulab
