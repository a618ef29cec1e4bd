// An array on the stack has no recorded size, but it cannot reach past its function's frame.
#include <unwind.h>

#include "simulator/runtime/client/host_memory.hpp"

namespace gpulab::sim::client {

std::optional<std::size_t> stack_room(const void* pointer) {
  struct Search {
    std::uint64_t address;
    std::optional<std::size_t> room;
  } search = {bits_of(pointer), std::nullopt};
  if (search.address < bits_of(&search)) return std::nullopt;

  // Frames come innermost first, at rising addresses.
  const auto visit = [](_Unwind_Context* frame, void* state) {
    Search& sought = *static_cast<Search*>(state);
    const std::uint64_t end = _Unwind_GetCFA(frame);
    if (end <= sought.address) return _URC_NO_REASON;
    sought.room = end - sought.address;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.room;
}

}  // namespace gpulab::sim::client
