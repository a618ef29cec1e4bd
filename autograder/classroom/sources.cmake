target_sources(gpulab_autograder PRIVATE
  classroom/arrivals.cpp
  classroom/attempts.cpp
  classroom/class_folder.cpp
  classroom/class_lists.cpp
  classroom/classroom.cpp
  classroom/clock_time.cpp
  classroom/dispatch.cpp
  classroom/feedback.cpp
  classroom/file_layout.cpp
  classroom/file_names.cpp
  classroom/gradebook.cpp
  classroom/history.cpp
  classroom/history_file.cpp
  classroom/intake.cpp
  classroom/lateness.cpp
  classroom/lms_names.cpp
  classroom/marks.cpp
  classroom/overrides.cpp
  classroom/person.cpp
  classroom/policy.cpp
  classroom/progress.cpp
  classroom/records.cpp
  classroom/reports.cpp
  classroom/results.cpp
  classroom/roster.cpp
  classroom/slurm.cpp
  classroom/student.cpp
  classroom/submission.cpp
  classroom/submission_times.cpp
  classroom/submitted_headers.cpp
  classroom/summary.cpp
  classroom/term.cpp
  classroom/upload.cpp
  classroom/verdict.cpp
  classroom/worker.cpp
)

find_package(ICU QUIET COMPONENTS uc)
if(ICU_FOUND)
  target_link_libraries(gpulab_autograder PRIVATE ICU::uc)
  set_property(SOURCE system/encoding.cpp PROPERTY COMPILE_DEFINITIONS GPULAB_HAS_ICU)
endif()
