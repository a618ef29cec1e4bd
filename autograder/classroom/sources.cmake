target_sources(gpulab_autograder PRIVATE
  classroom/class_folder.cpp
  classroom/classroom.cpp
  classroom/dispatch.cpp
  classroom/file_names.cpp
  classroom/gradebook.cpp
  classroom/intake.cpp
  classroom/marks.cpp
  classroom/overrides.cpp
  classroom/progress.cpp
  classroom/reports.cpp
  classroom/slurm.cpp
  classroom/submission.cpp
  classroom/submitted_headers.cpp
  classroom/summary.cpp
  classroom/verdict.cpp
  classroom/worker.cpp
)
