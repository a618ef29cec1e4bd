// libFuzzer's entry to the parser and the decoder.
#include <cstddef>
#include <cstdint>

#include "simulator/tests/instructions/any_text.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpulab::test::decode_any_text({reinterpret_cast<const char*>(data), size});
  return 0;
}
