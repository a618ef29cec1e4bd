add_executable(authoring_tests handout_test.cpp install_test.cpp new_lab_test.cpp update_test.cpp verify_test.cpp)
target_link_libraries(authoring_tests PRIVATE gpulab_test_support)
target_compile_definitions(authoring_tests PRIVATE GPULAB_CMAKE="${CMAKE_COMMAND}")
gtest_discover_tests(authoring_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS authoring TIMEOUT 600)
