target_sources(gpulab_autograder PRIVATE
  written/answers_page.cpp
  written/marking_sheet.cpp
  written/numbered_text.cpp
  written/questions.cpp
)
if(GPULAB_BUILD_TESTS)
  add_subdirectory(written/tests)
endif()
