#include "autograder/commands/commands.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/grading/calibration.hpp"
#include "autograder/report/terminal.hpp"

namespace gpulab {

int calibrate_command(const CalibrateArguments& arguments) {
  const Toolchain toolchain = configured_toolchain();
  const Course course =
      load_course(arguments.course.empty() ? toolchain.source_root : fs::path(arguments.course));
  std::vector<Lab> labs = select_labs(course, arguments.labs);
  narrow(labs, arguments.step, "");

  const Compiler compiler(toolchain);
  const GpuSearch search = find_gpu(compiler);
  if (!search.gpu) throw std::runtime_error("calibrate needs a GPU, but " + search.problem);
  return calibrate(compiler, course, labs,
                   {.gpu = *search.gpu,
                    .microbenchmarks = microbenchmarks_folder(toolchain),
                    .share = arguments.share,
                    .replace = arguments.force,
                    .write = [](const std::string& text) { write_out(stdout, text); },
                    .progress = show_progress});
}

}  // namespace gpulab
