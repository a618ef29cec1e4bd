add_executable(calibration_tests calibration_test.cpp)
target_link_libraries(calibration_tests PRIVATE gpulab_test_support nlohmann_json::nlohmann_json)
target_compile_options(calibration_tests PRIVATE -O0) # It only waits for gpulab.
gtest_discover_tests(calibration_tests NO_PRETTY_VALUES PROPERTIES LABELS simulator TIMEOUT 600)
