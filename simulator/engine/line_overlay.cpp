#include "simulator/engine/line_overlay.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpulab::sim {
namespace {

std::size_t offset_in_line(const std::byte* byte) {
  return reinterpret_cast<std::uintptr_t>(byte) % line_bytes;
}

__uint128_t low_bits(std::size_t count) { return ~__uint128_t{0} >> (line_bytes - count); }

void copy_marked(std::byte* into, const std::byte* from, std::uint64_t marks) {
  while (marks != 0) {
    const int begin = std::countr_zero(marks);
    std::memcpy(into + begin, from + begin, std::countr_one(marks >> begin));
    marks &= marks + (std::uint64_t{1} << begin);
  }
}

/// Calls `visit(line, offset in it, bytes before it in the range, bytes)` for each line of a range.
template <class Visit>
void for_each_part(const std::byte* first, std::size_t size, Visit visit) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t offset = offset_in_line(first + done);
    const std::size_t part = std::min(size - done, line_bytes - offset);
    visit(first + done - offset, offset, done, part);
    done += part;
  }
}

}  // namespace

std::uint32_t LineOverlay::bucket_for(const std::byte* line) const {
  const std::uint32_t mask = buckets_.size() - 1;
  std::uint32_t bucket = (reinterpret_cast<std::uintptr_t>(line) * 0x9E3779B97F4A7C15 >> 36) & mask;
  while (buckets_[bucket] != 0 && lines_[buckets_[bucket] - 1].target != line) {
    bucket = (bucket + 1) & mask;
  }
  return bucket;
}

const LineOverlay::Line* LineOverlay::find(const std::byte* line) const {
  const std::uint32_t entry = used_ == 0 ? 0 : buckets_[bucket_for(line)];
  return entry == 0 ? nullptr : &lines_[entry - 1];
}

void LineOverlay::grow() {
  lines_.resize(std::max<std::size_t>(32, 2 * lines_.size()));
  buckets_.assign(4 * lines_.size(), 0);
  for (std::uint32_t i = 0; i < used_; ++i) {
    lines_[i].bucket = bucket_for(lines_[i].target);
    buckets_[lines_[i].bucket] = i + 1;
  }
}

LineOverlay::Line& LineOverlay::line_at(const std::byte* line) {
  if (used_ > 0 && lines_[used_ - 1].target == line) return lines_[used_ - 1];
  if (used_ == lines_.size()) grow();
  const std::uint32_t bucket = bucket_for(line);
  if (buckets_[bucket] == 0) {
    lines_[used_].target = line;
    lines_[used_].written = 0;
    lines_[used_].bucket = bucket;
    buckets_[bucket] = ++used_;
  }
  return lines_[buckets_[bucket] - 1];
}

void LineOverlay::write(const std::byte* target, const std::byte* bytes, std::size_t size) {
  for_each_part(target, size, [&](auto* start, auto offset, auto done, auto part) {
    Line& line = line_at(start);
    std::memcpy(&line.bytes[offset], bytes + done, part);
    line.written |= low_bits(part) << offset;
  });
}

void LineOverlay::read(const std::byte* source, std::byte* bytes, std::size_t size) const {
  std::memcpy(bytes, source, size);
  for_each_part(source, size, [&](auto* start, auto offset, auto done, auto part) {
    const Line* line = find(start);
    if (line == nullptr) return;
    __uint128_t marks = (line->written >> offset) & low_bits(part);
    for (std::size_t half = 0; marks != 0; half += 64, marks >>= 64) {
      copy_marked(bytes + done + half, &line->bytes[offset + half],
                  static_cast<std::uint64_t>(marks));
    }
  });
}

bool LineOverlay::holds_any(const std::byte* source, std::size_t size) const {
  const std::size_t offset = offset_in_line(source);
  const Line* line = find(source - offset);
  return line != nullptr && ((line->written >> offset) & low_bits(size)) != 0;
}

void LineOverlay::clear() {
  for (; used_ > 0; --used_) buckets_[lines_[used_ - 1].bucket] = 0;
}

}  // namespace gpulab::sim
