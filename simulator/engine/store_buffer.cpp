#include "simulator/engine/store_buffer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpulab::sim {
namespace {

constexpr __uint128_t whole_line = ~__uint128_t{0};

std::size_t offset_in_line(const std::byte* byte) {
  return reinterpret_cast<std::uintptr_t>(byte) % line_bytes;
}

void copy_marked(std::byte* into, const std::byte* from, std::uint64_t marks) {
  while (marks != 0) {
    const int begin = std::countr_zero(marks);
    std::memcpy(into + begin, from + begin, std::countr_one(marks >> begin));
    marks &= marks + (std::uint64_t{1} << begin);
  }
}

}  // namespace

void StoreBuffer::announce(const Allocation* allocation, const std::byte* begin,
                           const std::byte* end) {
  announced_ = allocation;
  const auto known = std::ranges::find(extents_, allocation, &Extent::allocation);
  if (known == extents_.end()) {
    extents_.push_back({allocation, begin, end});
  } else {
    *known = {allocation, std::min(known->begin, begin), std::max(known->end, end)};
  }
}

std::uint32_t StoreBuffer::bucket_for(const std::byte* line) const {
  const std::uint32_t mask = buckets_.size() - 1;
  std::uint32_t bucket = (reinterpret_cast<std::uintptr_t>(line) * 0x9E3779B97F4A7C15 >> 36) & mask;
  while (buckets_[bucket] != 0 && lines_[buckets_[bucket] - 1].target != line) {
    bucket = (bucket + 1) & mask;
  }
  return bucket;
}

void StoreBuffer::grow() {
  lines_.resize(std::max<std::size_t>(32, 2 * lines_.size()));
  buckets_.assign(4 * lines_.size(), 0);
  for (std::uint32_t i = 0; i < used_; ++i) {
    lines_[i].bucket = bucket_for(lines_[i].target);
    buckets_[lines_[i].bucket] = i + 1;
  }
}

StoreBuffer::Line& StoreBuffer::line_at(std::byte* line) {
  if (used_ > 0 && lines_[used_ - 1].target == line) return lines_[used_ - 1];
  if (used_ == lines_.size()) grow();
  const std::uint32_t bucket = bucket_for(line);
  if (buckets_[bucket] == 0) {
    lines_[used_].target = line;
    lines_[used_].allocation = announced_;
    lines_[used_].written = 0;
    lines_[used_].bucket = bucket;
    buckets_[bucket] = ++used_;
  }
  return lines_[buckets_[bucket] - 1];
}

void StoreBuffer::write(std::byte* target, const void* bytes, std::size_t size) {
  const auto* from = static_cast<const std::byte*>(bytes);
  while (size > 0) {
    const std::size_t offset = offset_in_line(target);
    const std::size_t part = std::min(size, line_bytes - offset);
    Line& line = line_at(target - offset);
    std::memcpy(&line.bytes[offset], from, part);
    line.written |= whole_line >> (line_bytes - part) << offset;
    target += part;
    from += part;
    size -= part;
  }
}

void StoreBuffer::read(const std::byte* source, std::byte* bytes, std::size_t size) const {
  std::memcpy(bytes, source, size);
  const std::size_t offset = offset_in_line(source);
  const std::uint32_t entry = buckets_[bucket_for(source - offset)];
  if (entry == 0) return;
  const Line& line = lines_[entry - 1];
  const auto marks = static_cast<std::uint64_t>(line.written >> offset);
  copy_marked(bytes, &line.bytes[offset], marks & ((std::uint64_t{1} << size) - 1));
}

bool StoreBuffer::holds_any(const std::byte* source, std::size_t size) const {
  if (!may_hold(source, source + size)) return false;
  const std::size_t offset = offset_in_line(source);
  const std::uint32_t entry = buckets_[bucket_for(source - offset)];
  return entry != 0 && ((lines_[entry - 1].written >> offset) & ((1U << size) - 1)) != 0;
}

void StoreBuffer::commit() {
  for (std::uint32_t i = 0; i < used_; ++i) {
    const Line& line = lines_[i];
    if (line.written == whole_line) {
      std::memcpy(line.target, line.bytes.data(), line_bytes);
    } else {
      copy_marked(line.target, line.bytes.data(), static_cast<std::uint64_t>(line.written));
      copy_marked(line.target + 64, &line.bytes[64],
                  static_cast<std::uint64_t>(line.written >> 64));
    }
    const std::size_t offset = line.target - line.allocation->storage.get();
    line.allocation->written.mark_some(offset, static_cast<std::uint64_t>(line.written));
    line.allocation->written.mark_some(offset + 64, static_cast<std::uint64_t>(line.written >> 64));
    buckets_[line.bucket] = 0;
  }
  used_ = 0;
  extents_.clear();
}

}  // namespace gpulab::sim
