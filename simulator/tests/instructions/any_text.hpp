// What must hold for any text at all that is given as PTX. The fuzzer and a quick test share it.
#pragma once

#include <string_view>

namespace gpulab::test {

/// Parses `text` and decodes its kernels. False for a syntax error. Throws if a kernel comes out
/// malformed, so that running it could leave its registers or its code.
bool decode_any_text(std::string_view text);

}  // namespace gpulab::test
