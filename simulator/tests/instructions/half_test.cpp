#include "simulator/ptx/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace gpulab::test {
namespace {

using enum sim::Rounding;

TEST(HalfFormat, KnowsItsLandmarks) {
  const sim::HalfFormat half;
  EXPECT_EQ(half.value_of(0x7BFF), 65504);
  EXPECT_EQ(half.value_of(0x8001), -0x1p-24);
  EXPECT_EQ(half.bits_of(65519.9), 0x7BFFU);
  EXPECT_EQ(half.bits_of(65520), 0x7C00U);
  EXPECT_EQ(half.bits_of(1e300, zero), 0x7BFFU);
  EXPECT_EQ(half.bits_of(1e-310, up), 1U);
  EXPECT_EQ(sim::HalfFormat{true}.bits_of(-1.5), 0xBFC0U);
}

TEST(HalfFormat, RoundsRightlyBetweenEveryTwoNeighbours) {
  for (const sim::HalfFormat format : {sim::HalfFormat{false}, sim::HalfFormat{true}}) {
    for (std::uint32_t bits = 0; bits + 1 < format.infinity(); ++bits) {
      const double low = format.value_of(bits);
      const double middle = (low + format.value_of(bits + 1)) / 2;
      ASSERT_EQ(format.bits_of(low, up), bits);
      ASSERT_EQ(format.bits_of(middle), bits + bits % 2);
      ASSERT_EQ(format.bits_of(sim::sum_rounded_to_odd(middle, -1e-200)), bits);
      ASSERT_EQ(format.bits_of(sim::sum_rounded_to_odd(middle, 1e-200)), bits + 1);
      ASSERT_EQ(format.bits_of(middle, zero), bits);
      ASSERT_EQ(format.bits_of(middle, up), bits + 1);
      ASSERT_EQ(format.bits_of(-middle, up), 0x8000 + bits);
      ASSERT_EQ(format.bits_of(-middle, down), 0x8000 + bits + 1);
    }
  }
}

}  // namespace
}  // namespace gpulab::test
