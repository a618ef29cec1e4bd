add_executable(mutation_test mutation_test.cpp)
target_link_libraries(mutation_test PRIVATE gpulab_test_support)

# The tests are listed when they are linked, so a new lab must link them again.
file(GLOB labs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/labs/*/lab.yaml)
set_target_properties(mutation_test PROPERTIES LINK_DEPENDS "${labs}")

gtest_discover_tests(mutation_test NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS mutation TIMEOUT 600)

add_test(NAME Challenges.TakeUnalignedArrays
         COMMAND gpulab run solutions/tests/unaligned.cu -I. -Ilabs/02_races_cas --backend sim
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
