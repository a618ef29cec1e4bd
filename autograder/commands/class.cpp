#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "autograder/backend/gpu.hpp"
#include "autograder/classroom/gradebook.hpp"
#include "autograder/classroom/reports.hpp"
#include "autograder/classroom/slurm.hpp"
#include "autograder/classroom/verdict.hpp"
#include "autograder/commands/subcommand.hpp"
#include "autograder/report/terminal.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

struct ClassArguments {
  std::string submissions;
  ClassRequest request;
  std::vector<std::string> students;
  std::string confinement = "required";
  bool force = false;
  std::string gradebook;
  std::string column;
  bool scale = false;
  std::optional<std::uint64_t> jobs;
  std::string only;
  std::optional<Shard> shard;
  std::optional<std::uint64_t> slurm;
  std::vector<std::string> sbatch;
};

std::string backend_of_this_machine() {
  std::string note;
  const bool has_gpu = choose_gpu("auto", Compiler(configured_toolchain()), note).has_value();
  if (!note.empty()) write_note(note);
  return has_gpu ? "gpu" : "sim";
}

class ClassRun {
 public:
  explicit ClassRun(const ClassArguments& arguments)
      : arguments_(arguments), room_(arguments.request) {}

  int run() {
    if (arguments_.slurm ? arguments_.shard || !arguments_.only.empty()
                         : !arguments_.sbatch.empty()) {
      throw std::runtime_error(
          "--sbatch needs --slurm, which goes with neither --only nor --shard");
    }
    if (arguments_.submissions.empty() && !room_.folder.settings()) {
      throw std::runtime_error(shown_path(room_.folder.path()) +
                               " holds no class yet: name the folder or zip of submissions");
    }
    settle_settings();
    const bool grades_here =
        arguments_.only != "intake" && arguments_.only != "reports" && !arguments_.slurm;
    // Whatever may refuse does so before anything is stored or graded.
    const ClassTools tools =
        grades_here ? choose_tools(room_, arguments_.confinement) : ClassTools{};
    open_gradebook();
    record(take_in());
    everyone_ = room_.students();
    overrides_ = load_overrides(room_, everyone_);
    const std::vector<Student> chosen = chosen_students();

    if (arguments_.only == "intake") {
      for (const Student& student : chosen) write_out(stdout, student.name + '\n');
      return 0;
    }
    if (arguments_.slurm) return submit();
    if (grades_here) grade_files(chosen, tools);
    if (arguments_.shard) return 0;

    int status = 0;
    for (const Marks& marks : marks_for(chosen)) {
      status = std::max(status, marks.exit_status);
      if (!arguments_.students.empty()) {
        write_out(stdout, feedback_text(room_.course, marks) + '\n');
      }
    }
    if (arguments_.only != "grading") write_reports();
    return grades_here || status == 2 ? status : 0;
  }

 private:
  void settle_settings() {
    if (arguments_.request.backend == "auto") room_.settings.backend = backend_of_this_machine();
    if (arguments_.submissions.empty()) return;
    const std::string download = fs::weakly_canonical(fs::absolute(arguments_.submissions));
    std::erase(room_.settings.downloads, download);
    room_.settings.downloads.push_back(download);
  }

  /// The exported file is kept, so that every later run brings the filled one up to date.
  void open_gradebook() {
    ClassSettings& settings = room_.settings;
    const bool is_new = !arguments_.gradebook.empty();
    if (is_new || !arguments_.column.empty()) settings.gradebook_column = arguments_.column;
    if (is_new || arguments_.scale) settings.scale_to_gradebook = arguments_.scale;
    const fs::path file =
        is_new ? fs::path(arguments_.gradebook) : room_.folder.exported_gradebook();
    if (!is_new && !fs::exists(file)) {
      if (arguments_.scale || !arguments_.column.empty()) {
        throw std::runtime_error("--column and --scale need a --gradebook");
      }
      return;
    }
    if (fs::weakly_canonical(file) == filled_gradebook()) {
      throw std::runtime_error(file.string() +
                               " is where the filled gradebook goes: move it first");
    }
    exported_ = read_file(file, std::size_t{64} << 20);
    gradebook_.emplace(exported_, shown_path(file), settings.gradebook_column,
                       settings.scale_to_gradebook);
  }

  [[nodiscard]] std::vector<Student> take_in() const {
    if (arguments_.submissions.empty()) return {};
    const Intake intake = read_submissions(arguments_.submissions, room_.course, room_.labs,
                                           {.skipped = room_.folder.path()});
    for (const std::string& file : intake.ignored) write_note(file + " belongs to no student");
    if (intake.students.empty()) {
      throw std::runtime_error(
          arguments_.submissions +
          " holds neither an LMS's download nor a folder or archive for each student");
    }
    for (const Lab& lab : room_.labs) {
      const auto has_a_file = [&](const Student& student) {
        return std::ranges::any_of(
            lab.steps, [&](const Step& step) { return source_of(student, lab, step) != nullptr; });
      };
      if (std::ranges::any_of(intake.students, has_a_file)) continue;
      write_note("nobody has a step of " + lab.id + ", which counts unless you name other labs");
    }
    return intake.students;
  }

  void record(const std::vector<Student>& arrivals) const {
    room_.folder.create();
    const Descriptor turn = room_.folder.lock("records");
    const auto recorded = room_.folder.settings();
    if (recorded && recorded->seed != room_.settings.seed) {
      throw std::runtime_error("another gpulab has just begun this class: run this one again");
    }
    room_.folder.store(room_.settings);
    if (gradebook_) update_file(room_.folder.exported_gradebook(), exported_);
    offer_overrides_file(room_);
    if (arrivals.empty()) return;
    for (const std::string& name : arguments_.students) {
      for (const Student* student : students_named(arrivals, name)) room_.folder.store(*student);
    }
    if (!arguments_.students.empty()) return;
    for (const Student& student : arrivals) room_.folder.store(student);
    const std::size_t known = room_.folder.students().size();
    if (known > arrivals.size()) {
      write_note(fmt::format("students kept from earlier runs: {}", known - arrivals.size()));
    }
  }

  [[nodiscard]] std::vector<Student> chosen_students() const {
    if (arguments_.students.empty()) return everyone_;
    std::vector<Student> chosen;
    for (const std::string& name : arguments_.students) {
      chosen.push_back(student_named(everyone_, name));
    }
    return chosen;
  }

  [[nodiscard]] int submit() const {
    std::vector<std::string> options = {"--confinement", arguments_.confinement};
    if (arguments_.force) options.emplace_back("--force");
    write_out(stdout, submit_to_slurm(room_, *arguments_.slurm, arguments_.sbatch, options));
    return 0;
  }

  void grade_files(const std::vector<Student>& students, const ClassTools& tools) const {
    std::vector<GradingJob> jobs = jobs_for(room_, students);
    std::erase_if(jobs, [&](const GradingJob& job) {
      return !is_in_shard(job, arguments_.shard.value_or(Shard{}));
    });
    const std::size_t graded = grade_jobs(
        room_, jobs,
        {.tools = tools, .most_workers = arguments_.jobs.value_or(0), .force = arguments_.force});
    write_note(fmt::format("distinct files: {} graded now, {} graded before", graded,
                           jobs.size() - graded));
  }

  [[nodiscard]] std::vector<Marks> marks_for(const std::vector<Student>& students) const {
    std::vector<Marks> all;
    for (const Student& student : students) {
      const bool late = student.late || (gradebook_ && gradebook_->says_late(student));
      all.push_back(marks_of(room_, student, late, overrides_));
    }
    return all;
  }

  void write_reports() {
    const Descriptor turn = room_.folder.lock("reports");
    // The instructor may well have marked answers while the class was graded.
    overrides_ = load_overrides(room_, everyone_);
    const fs::path& out = room_.folder.path();
    const std::vector<Marks> all = marks_for(everyone_);
    if (all.empty()) throw std::runtime_error(shown_path(out) + " holds no student");
    std::string summary = summary_text(room_, all);
    if (gradebook_) {
      const FilledGradebook filled = gradebook_->fill(all);
      update_file(filled_gradebook(), filled.text);
      summary += "\ngradebook.csv: " + join(filled.remarks, "\n  ") + '\n';
    }
    update_file(out / "grades.csv", grades_csv(room_, overrides_, all));
    update_file(out / "junit.xml", junit_xml(all));
    update_file(out / "summary.txt", summary);
    for (const Marks& marks : all) {
      update_file(out / "feedback" / (marks.student->name + ".txt"),
                  feedback_text(room_.course, marks));
    }
    lay_out_files(room_, everyone_);
    if (arguments_.students.empty()) write_out(stdout, summary + '\n');
    write_out(stdout, "The grades are in " + shown_path(out / "grades.csv") + '\n');
  }

  [[nodiscard]] fs::path filled_gradebook() const { return room_.folder.path() / "gradebook.csv"; }

  const ClassArguments& arguments_;
  Classroom room_;
  std::string exported_;
  std::optional<Gradebook> gradebook_;
  std::vector<Student> everyone_;
  Overrides overrides_;
};

std::vector<Option> class_options(ClassArguments& arguments) {
  ClassRequest& request = arguments.request;
  const auto take_shard = [&arguments](const std::string& text) {
    arguments.shard = parse_shard(text);
  };
  return {
      text_option("SUBMISSIONS", arguments.submissions, "",
                  "A folder or zip; default what DIR has taken in before"),
      labs_argument(request.labs),
      required(text_option("--out", request.out, "DIR", "Where the grades go, and are kept")),
      course_option(request.course),
      choice_option("--backend", request.backend, {"auto", "sim", "gpu"}, "Default the course's"),
      number_option("--seed", request.seed, 0, "Of the test data; default a secret one"),
      choice_option("--confinement", arguments.confinement, confinement_choices(),
                    "Of submitted code. Only none lets it run where there is no other"),
      list_option("--student", arguments.students, "NAME", "Only this student; may be repeated"),
      flag_option("--force", arguments.force, "Grade again even what has not changed"),
      text_option("--gradebook", arguments.gradebook, "FILE",
                  "A CSV file from Canvas or Moodle, to fill in as DIR/gradebook.csv"),
      text_option("--column", arguments.column, "NAME", "The gradebook's column to fill in"),
      flag_option("--scale", arguments.scale, "Scale the scores to that column's maximum"),
      number_option("--jobs", arguments.jobs, 1, "Use at most N cores; default all"),
      choice_option("--only", arguments.only, {"intake", "grading", "reports"}, "Only this stage"),
      excluding("--only", {"--shard", "I/N", "Only grade part I of N of the files", take_shard}),
      excluding("--student",
                number_option("--slurm", arguments.slurm, 1, "Grade in a Slurm job array of N")),
      list_option("--sbatch", arguments.sbatch, "OPTION", "For sbatch: --sbatch=--time=30")};
}

}  // namespace

Subcommand class_command() {
  const auto arguments = std::make_shared<ClassArguments>();
  return {.name = "class",
          .summary = "Grade a whole class's submissions",
          .options = class_options(*arguments),
          .run = [arguments] { return ClassRun(*arguments).run(); }};
}

}  // namespace gpulab
