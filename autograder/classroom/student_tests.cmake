# Read by ctest, so the tests are those of the submissions as they are at that moment.
# The including file sets gpulab, submissions, labs, out and options.
string(REPLACE " " ";" labs "${labs}")
separate_arguments(options UNIX_COMMAND "${options}")
set(intake "${gpulab}" class "${submissions}" ${labs} --out "${out}" ${options} --only intake)
execute_process(COMMAND ${intake} OUTPUT_VARIABLE students RESULT_VARIABLE failed
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(failed)
  add_test(intake ${intake}) # It fails again, and shows why.
  set_tests_properties(intake PROPERTIES LABELS class)
  return()
endif()

string(REPLACE "\n" ";" students "${students}")
foreach(student IN LISTS students)
  add_test("student/${student}"
           "${gpulab}" class --out "${out}" ${options} "--student=${student}" --only grading --jobs 1)
  set_tests_properties("student/${student}" PROPERTIES LABELS class FIXTURES_REQUIRED class)
endforeach()
add_test(reports "${gpulab}" class --out "${out}" ${options} --only reports)
set_tests_properties(reports PROPERTIES LABELS class FIXTURES_CLEANUP class)
