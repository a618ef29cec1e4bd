add_library(
  gpulab_simulator STATIC
  counters.cpp
  device.cpp
  device_core.cpp
  finding.cpp
  host_lines.cpp tool_runner.cpp
  rehearsal.cpp
  checks/endless_report.cpp
  checks/fault_report.cpp
  checks/idioms.cpp
  checks/launch_report.cpp
  checks/lost_update_check.cpp
  checks/narrator.cpp
  checks/ordering.cpp
  checks/race_check.cpp
  checks/race_report.cpp
  checks/replay.cpp
  checks/shadow.cpp
  checks/shadow_page.cpp
  checks/shared_races.cpp
  checks/short_cells.cpp
  checks/undefined_report.cpp
  engine/access_pattern.cpp
  engine/async_copies.cpp
  engine/atomic_unit.cpp
  engine/barriers.cpp
  engine/block.cpp
  engine/collectives.cpp
  engine/device_heap.cpp
  engine/device_printf.cpp
  engine/executor.cpp
  engine/global_memory.cpp
  engine/lane_transfer.cpp
  engine/lanes.cpp
  engine/launch.cpp
  engine/load_groups.cpp
  engine/memory_unit.cpp
  engine/relay.cpp
  engine/rounds.cpp
  engine/store_buffer.cpp
  engine/store_overlay.cpp
  engine/thread_pool.cpp
  engine/undefined_values.cpp
  engine/written_bytes.cpp
  profile/atomic_queues.cpp
  profile/block_sample.cpp
  profile/counting.cpp
  profile/data_dependence.cpp
  profile/device_spec.cpp
  profile/explanation.cpp
  profile/fact_recorder.cpp
  profile/footprint.cpp
  profile/instruction_selection.cpp
  profile/lane_samples.cpp
  profile/load_merging.cpp
  profile/machine_code.cpp
  profile/memory_path.cpp
  profile/multiprocessor.cpp
  profile/profiler.cpp
  profile/scheduling.cpp
  profile/thread_work.cpp
  profile/time_model.cpp
  ptx/block_order.cpp
  ptx/builder.cpp
  ptx/call_graph.cpp
  ptx/constant_propagation.cpp
  ptx/debug_info.cpp
  ptx/decode_async_copy.cpp
  ptx/decode_bits.cpp
  ptx/decode_conversion.cpp
  ptx/decode_float.cpp
  ptx/decode_half.cpp
  ptx/decode_integer.cpp
  ptx/decode_mbarrier.cpp
  ptx/decode_memory.cpp
  ptx/decode_packed.cpp
  ptx/decode_selection.cpp
  ptx/decode_synchronisation.cpp
  ptx/decoder.cpp
  ptx/decoding.cpp
  ptx/dwarf.cpp
  ptx/features.cpp
  ptx/frame.cpp
  ptx/half.cpp
  ptx/intrinsic_error.cpp
  ptx/lexer.cpp
  ptx/linker.cpp
  ptx/names.cpp
  ptx/origins.cpp
  ptx/parser.cpp
  ptx/register_allocation.cpp
  ptx/required_barriers.cpp
  ptx/subroutines.cpp
  ptx/syntax.cpp
  ptx/types.cpp
  runtime/byte_set.cpp
  runtime/copy_calls.cpp
  runtime/exchange.cpp
  runtime/fat_binary.cpp
  runtime/host_visible.cpp
  runtime/kernel_calls.cpp
  runtime/memory_calls.cpp
  runtime/program.cpp
  runtime/server.cpp
  runtime/shared_file.cpp
  runtime/staging_meter.cpp
  runtime/stream_calls.cpp
  runtime/stream_check.cpp
  runtime/stream_order.cpp
  runtime/stuck_kernel.cpp
  runtime/touches.cpp)

file(READ profile/h100.yaml default_device_file)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile/h100.yaml)
configure_file(default_device_file.hpp.in default_device_file.hpp @ONLY)
find_program(CMAKE_ADDR2LINE addr2line REQUIRED)

target_include_directories(gpulab_simulator PUBLIC ${PROJECT_SOURCE_DIR}
                                            PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(gpulab_simulator PRIVATE GPULAB_ADDR2LINE="${CMAKE_ADDR2LINE}")
target_link_libraries(gpulab_simulator PRIVATE fmt::fmt yaml-cpp::yaml-cpp Threads::Threads)
# Registers are read as whatever type an instruction names. Every operation rounds on its own, as
# PTX says, and none sets errno or traps, which lets loops over lanes become vector code.
target_compile_options(
  gpulab_simulator PRIVATE -fno-strict-aliasing -ffp-contract=off -fno-math-errno
                           -fno-trapping-math -fopenmp-simd)
set_source_files_properties(
  checks/shadow.cpp engine/access_pattern.cpp engine/block.cpp engine/lane_transfer.cpp
  engine/lanes.cpp engine/memory_unit.cpp profile/footprint.cpp
  ptx/decode_float.cpp ptx/decode_integer.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# Users' programs link this in place of libcudart. It has no line tables, so that the first line in
# a call trace is the user's, and its objects stay apart, so that a program gets only those it uses.
# An installed gpulab builds it, and the harness, in autograder/compile/own_libraries.cpp.
add_library(
  gpulab_runtime STATIC
  runtime/client/channel.cpp
  runtime/client/copies.cpp
  runtime/client/devices.cpp
  runtime/client/errors.cpp
  runtime/client/heap_sizes.cpp
  runtime/client/kernels.cpp
  runtime/client/memory.cpp
  runtime/client/properties.cpp
  runtime/client/registered.cpp
  runtime/client/stack_room.cpp
  runtime/client/streams.cpp)
target_include_directories(gpulab_runtime PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gpulab_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(gpulab_runtime PRIVATE -g0)
set_target_properties(gpulab_runtime PROPERTIES GPULAB_NO_SANITIZE ON UNITY_BUILD OFF)

if(GPULAB_BUILD_TESTS)
  add_subdirectory(tests/calibration)
  add_subdirectory(tests/engine)
  add_subdirectory(tests/findings)
  add_subdirectory(tests/instructions)
  add_subdirectory(tests/runtime)
  add_subdirectory(tests/time)
endif()
if(GPULAB_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
