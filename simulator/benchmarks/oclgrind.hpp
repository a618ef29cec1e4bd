// The peer: Oclgrind, the OpenCL simulator, on the same tiled product.
#pragma once

namespace gpulab::bench {

/// The seconds that its kernel takes. Throws, naming what is missing, if it cannot be run.
double oclgrind_seconds(int side, bool finds_races);

}  // namespace gpulab::bench
