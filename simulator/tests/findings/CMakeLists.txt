add_executable(findings_test findings_test.cpp)
target_link_libraries(findings_test PRIVATE gpulab_test_support)

# The tests are listed when they are linked, so a new file of cases must link them again.
file(GLOB cases CONFIGURE_DEPENDS cases/*.cu)
set_target_properties(findings_test PROPERTIES LINK_DEPENDS "${cases}")

gtest_discover_tests(findings_test NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS findings TIMEOUT 600)
