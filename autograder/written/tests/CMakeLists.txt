add_executable(written_tests written_test.cpp)
target_link_libraries(written_tests PRIVATE gpulab_test_support)
gtest_discover_tests(written_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS autograder TIMEOUT 600)
