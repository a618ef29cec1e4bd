#include "simulator/runtime/fat_binary.hpp"

#include <cstdint>
#include <cstring>

namespace gpulab::sim {
namespace {

constexpr std::uint32_t magic_number = 0xBA55ED50;
constexpr std::uint16_t ptx_kind = 1;

struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t body_bytes;
  std::uint32_t compressed_bytes;
};

/// Takes a header and its body from the front of `rest`.
template <class Header>
std::optional<std::string_view> take(std::string_view& rest, Header& header) {
  if (rest.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, rest.data(), sizeof header);
  if (header.header_bytes < sizeof header || header.header_bytes > rest.size() ||
      header.body_bytes > rest.size() - header.header_bytes) {
    return std::nullopt;
  }
  const std::string_view body = rest.substr(header.header_bytes, header.body_bytes);
  rest.remove_prefix(header.header_bytes + header.body_bytes);
  return body;
}

}  // namespace

std::optional<std::string_view> ptx_in_fat_binary(std::string_view image) {
  FileHeader file{};
  auto entries = take(image, file);
  if (!entries || file.magic != magic_number) return std::nullopt;
  EntryHeader entry{};
  while (const auto body = take(*entries, entry)) {
    if (entry.kind == ptx_kind && entry.compressed_bytes == 0) {
      return body->substr(0, body->find('\0'));
    }
  }
  return std::nullopt;
}

}  // namespace gpulab::sim
