add_executable(calibration_tests calibration_test.cpp)
target_link_libraries(calibration_tests PRIVATE gpulab_test_support nlohmann_json::nlohmann_json)
# These are the longest tests, and their cost makes CTest start them first.
gtest_discover_tests(calibration_tests NO_PRETTY_VALUES
                     PROPERTIES LABELS simulator TIMEOUT 1800 COST 60)
