// Which headers of the system and of the CUDA toolkit a step may include.
#pragma once

#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

/// Of standard C and C++, of POSIX, or of the CUDA language.
bool is_always_allowed(const std::string& header);
/// Whether it is always allowed and compiles as C++17, which steps are.
bool is_known_to_compile(const std::string& header);
/// Whether it is always allowed, or `headers` names it. A ban outranks this.
bool is_allowed(const Step& step, const std::string& header);

/// Whether it belongs to a library of ready-made algorithms, such as Thrust or cuBLAS.
bool is_library_header(const std::string& header);
/// Null if the step does not ban it.
const HeaderBan* ban_on(const Step& step, const std::string& header);

/// For a student to read.
std::string allowed_headers_text(const Step& step);

}  // namespace gpulab
