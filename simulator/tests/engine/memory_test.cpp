#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "simulator/engine/access_pattern.hpp"
#include "simulator/engine/store_buffer.hpp"

namespace gpulab::sim {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

TEST(GlobalMemory, AnOverrunStaysNearItsOwnAllocation) {
  GlobalMemory memory(mebibyte);
  const Allocation* first = memory.allocate(Allocation::Kind::device, 1000);
  const Allocation* second = memory.allocate(Allocation::Kind::device, 1000);
  EXPECT_EQ(memory.near(first->address + 100 * mebibyte), first);
  EXPECT_EQ(memory.near(second->address - 100 * mebibyte), second);
  EXPECT_TRUE(first->holds(first->address + 996, 4));
  EXPECT_FALSE(first->holds(first->address + 997, 4));
  EXPECT_FALSE(first->holds(first->address - 1, 1));
  EXPECT_FALSE(first->holds(first->address + 1, ~std::uint64_t{0}));
  EXPECT_EQ(memory.near(0), nullptr);
}

TEST(GlobalMemory, KeepsItsLimitAndOutlastsItsAddresses) {
  GlobalMemory memory(mebibyte);
  const Allocation* kept = memory.allocate(Allocation::Kind::device, mebibyte - 8);
  EXPECT_EQ(memory.allocate(Allocation::Kind::device, 9), nullptr);
  for (int i = 0; i < 200'000; ++i) {  // More than there are zones.
    Allocation* brief = memory.allocate(Allocation::Kind::device, 8);
    ASSERT_NE(brief, nullptr);
    memory.release(*brief);
  }
  EXPECT_EQ(memory.near(kept->address), kept);
}

TEST(StoreBuffer, ActsLikeMemoryForItsBlockAndChangesNothingUntilItCommits) {
  constexpr std::size_t size = 1 << 14;
  std::mt19937 random(1);
  GlobalMemory memory(mebibyte);
  const Allocation& array = *memory.allocate(Allocation::Kind::device, size);
  std::byte* bytes = array.storage.get();
  std::vector<std::byte> expected(bytes, bytes + size);
  std::vector<bool> written(size);
  StoreBuffer buffer;
  for (int round = 0; round < 6; ++round) {
    const std::vector<std::byte> before(bytes, bytes + size);
    for (int i = 0; i < 60; ++i) {
      std::vector<std::byte> data(1 + random() % (i % 4 == 0 ? 300 : 8));
      for (std::byte& byte : data) byte = static_cast<std::byte>(random());
      const std::size_t at = random() % (size - data.size());
      buffer.announce(&array, bytes + at, bytes + at + data.size());
      buffer.write(bytes + at, data.data(), data.size());
      std::memcpy(&expected[at], data.data(), data.size());
      for (std::size_t k = 0; k < data.size(); ++k) written[at + k] = true;
    }
    for (std::size_t at = 0; at < size; at += 16) {
      std::array<std::byte, 16> seen{};
      buffer.read(bytes + at, seen.data(), seen.size());
      ASSERT_EQ(std::memcmp(seen.data(), &expected[at], seen.size()), 0) << at;
    }
    ASSERT_EQ(std::memcmp(bytes, before.data(), size), 0);
    buffer.commit();
    ASSERT_EQ(std::memcmp(bytes, expected.data(), size), 0);
    for (std::size_t at = 0; at < size; ++at) ASSERT_EQ(array.written.any_of(at, 1), written[at]);
  }
}

TEST(WrittenBytes, ACopyCarriesItsHolesAlong) {
  WrittenBytes source = WrittenBytes::none_of(100);
  WrittenBytes target = WrittenBytes::none_of(200);
  source.mark(10, 60);
  target.mark_copied(50, source, 0, 100);
  EXPECT_FALSE(target.any_of(59, 1));
  EXPECT_TRUE(target.any_of(60, 1));
  EXPECT_TRUE(target.any_of(119, 1));
  EXPECT_FALSE(target.any_of(120, 8));
  target.mark(0, 199);
  EXPECT_FALSE(target.are_all());
  target.mark(199, 1);
  EXPECT_TRUE(target.are_all());
}

/// One cached pattern sees many shapes in turn, as it does in a kernel.
TEST(AccessPattern, GathersWhatEachLaneAddresses) {
  std::mt19937 random(2);
  std::vector<std::uint32_t> words(4096);
  for (std::uint32_t& word : words) word = random();
  AccessPattern pattern;
  for (int trial = 0; trial < 2000; ++trial) {
    const bool wide = random() % 2 == 0;
    const std::uint32_t size = wide ? 8 : 4;
    const std::uint32_t shape = trial / 3 % 6;
    const LaneMask lanes = trial % 5 == 0 ? random() | 1U << random() % 32 : all_lanes;
    const std::uint64_t start = random() % 64 * 8;
    PerLane<std::uint64_t> addresses{};
    for (std::uint64_t lane = 0; lane < warp_size; ++lane) {
      const std::array<std::uint64_t, 6> index = {
          0, lane, lane / 8 * 20, lane / 16 * 99 + lane % 16, 31 - lane, random() % 1000};
      addresses[lane] = start + index[shape] * size;
    }
    std::uint64_t lowest = 0;
    ASSERT_TRUE(fit_pattern(pattern, addresses.data(), true, lanes, lowest));
    const auto* bytes = reinterpret_cast<const std::byte*>(words.data());
    RegisterBuffer gathered{};
    gather(&gathered, bytes + lowest, pattern, wide);
    for (const int lane : LanesOf(lanes)) {
      const auto* got = &gathered.bytes[lane * size];
      ASSERT_EQ(std::memcmp(got, bytes + addresses[lane], size), 0) << trial << " lane " << lane;
    }
  }
}

TEST(AccessPattern, RefusesAddressesTooFarApart) {
  PerLane<std::uint64_t> addresses{};
  addresses[7] = std::uint64_t{1} << 32;
  AccessPattern pattern;
  std::uint64_t lowest = 0;
  EXPECT_FALSE(fit_pattern(pattern, addresses.data(), true, all_lanes, lowest));
  EXPECT_TRUE(fit_pattern(pattern, addresses.data(), true, ~lane_bit(7), lowest));
}

}  // namespace
}  // namespace gpulab::sim
