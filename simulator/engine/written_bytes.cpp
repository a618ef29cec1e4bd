#include "simulator/engine/written_bytes.hpp"

#include <algorithm>
#include <bit>

namespace gpulab::sim {

WrittenBytes WrittenBytes::none_of(std::size_t size) {
  WrittenBytes none;
  none.size_ = none.unwritten_ = size;
  none.marks_.resize((size + 63) / 64);
  return none;
}

void WrittenBytes::mark_some(std::size_t offset, std::uint64_t bits) {
  if (are_all() || bits == 0) return;
  const std::uint64_t fresh = bits & ~marks_[offset / 64];
  marks_[offset / 64] |= fresh;
  unwritten_ -= fresh == ~std::uint64_t{0} ? 64 : std::popcount(fresh);
}

void WrittenBytes::mark(std::size_t offset, std::size_t size) {
  for (const std::size_t end = offset + size; offset < end && !are_all();) {
    const std::size_t part = std::min(end - offset, 64 - offset % 64);
    mark_some(offset / 64 * 64, ~std::uint64_t{0} >> (64 - part) << (offset % 64));
    offset += part;
  }
}

void WrittenBytes::mark_copied(std::size_t offset, const WrittenBytes& source,
                               std::size_t source_offset, std::size_t size) {
  if (source.are_all()) {
    mark(offset, size);
    return;
  }
  for (std::size_t i = 0; i < size && !are_all(); ++i) {
    if (source.any_of(source_offset + i, 1)) mark(offset + i, 1);
  }
}

}  // namespace gpulab::sim
