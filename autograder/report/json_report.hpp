// The JSON reports. Their fields are a contract: see docs/grading.md.
#pragma once

#include <string>

#include "autograder/grading/result.hpp"
#include "autograder/report/run_report.hpp"

namespace gpulab {

std::string to_json(const GradeReport& report);
std::string to_json(const RunReport& report);

/// Where a report will go. An empty path means nowhere.
class JsonFile {
 public:
  /// Fails before any work is done if it cannot be written or holds something other than JSON.
  /// An earlier report is removed, so that it cannot be taken for this run's.
  explicit JsonFile(fs::path path);
  void write(const std::string& json) const;

 private:
  fs::path path_;
  bool in_place_ = false;  ///< A pipe, a device or a link, which must not be replaced.
};

}  // namespace gpulab
