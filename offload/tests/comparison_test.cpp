#include "offload/tune/comparison.hpp"

#include <gtest/gtest.h>

namespace gpulab::offload {
namespace {

bool are_alike(std::string_view expected, std::string_view actual) {
  return !first_difference(expected, actual, default_tolerance);
}

TEST(OffloadComparison, AllowsRoundingOnly) {
  EXPECT_TRUE(are_alike("pi = 3.14159265\n", "pi =  3.14159301\n"));
  EXPECT_TRUE(are_alike("0.12", "0.13"));
  EXPECT_TRUE(are_alike("1.2e-03 3 -nan", "1.3e-03 3.00001 nan"));
  EXPECT_TRUE(are_alike("error 4.4e-16, -0.000", "error -9.1e-14, 0.000"));

  EXPECT_FALSE(are_alike("3.14159", "3.14259"));
  EXPECT_FALSE(are_alike("0.12", "0.14"));
  EXPECT_FALSE(are_alike("1e+06", "2e+06"));
  EXPECT_FALSE(are_alike("count 1000000", "count 1000001"));
  EXPECT_FALSE(are_alike("18446744073709551615", "18446744073709551614"));
  EXPECT_FALSE(are_alike("1.5", "nan"));
  EXPECT_FALSE(are_alike("1.5", "-1.5"));
  EXPECT_FALSE(are_alike("1 2", "12"));
  EXPECT_FALSE(are_alike("1 2", "1 2 3"));
  EXPECT_FALSE(are_alike("a\nb\n", "a\n"));
}

TEST(OffloadComparison, NamesTheFirstLineThatDiffers) {
  EXPECT_EQ(first_difference("1.0\nsum 2.00\n", "1.0\nsum 2.50\n", 0),
            "line 2 has \"sum 2.50\" in place of \"sum 2.00\"");
}

}  // namespace
}  // namespace gpulab::offload
