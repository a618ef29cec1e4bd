add_executable(quiz_tests copied_files_test.cpp quiz_test.cpp)
target_link_libraries(quiz_tests PRIVATE gpulab_test_support)
gtest_discover_tests(quiz_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS autograder TIMEOUT 600)
