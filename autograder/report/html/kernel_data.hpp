// What a page's scripts are told about a kernel.
#pragma once

#include "autograder/report/html/quoted_source.hpp"
#include "autograder/report/json_parts.hpp"
#include "autograder/report/profile_report.hpp"

namespace gpulab {

/// Its slowest launch with its costliest lines, which are cited in `source`.
json_parts::Json kernel_data(const KernelLaunches& kernel, QuotedSource& source);

}  // namespace gpulab
