add_executable(offload_tests command_test.cpp comparison_test.cpp search_test.cpp)
target_link_libraries(offload_tests PRIVATE gpulab_test_support gpulab_offload)
gtest_discover_tests(offload_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS offload TIMEOUT 600)
