// The values that counters take, and what follows for the expressions that use them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "offload/convert/polynomial.hpp"

namespace gpulab::offload {

/// Both ends are included.
struct Interval {
  Polynomial low;
  Polynomial high;

  bool operator==(const Interval&) const = default;
};

struct Range {
  Interval limits;                  ///< May use outer counters.
  std::optional<Interval> reached;  ///< The values really taken at each end, where they are known.
  long step = 1;
};

using Ranges = std::map<Symbol, Range>;
/// Each must be at least 0.
using Needs = std::vector<Polynomial>;

/// What the generated code tests before a launch, so that the analysis may rely on it.
class Assumptions {
 public:
  /// Whether it follows that `claim` is at least 0.
  [[nodiscard]] bool prove(const Polynomial& claim) const;
  [[nodiscard]] bool prove(const Needs& claims) const;
  /// Returns false, and adds none, if one of them can never hold.
  bool add(const Needs& needs);
  [[nodiscard]] const Needs& all() const { return all_; }

 private:
  Needs all_;
};

/// The least and the greatest value of `expression`, provided that `needs`, which it adds to, hold.
/// With `exact`, both are values that it really takes, unless a range is empty.
std::optional<Interval> bounds_of(const Polynomial& expression, const Ranges& ranges, Needs& needs,
                                  bool exact = false);
/// The same needs without counters: each at its lowest.
std::optional<Needs> at_worst(const Needs& needs, const Ranges& ranges);

/// Narrows a range to where `condition` is at least 0. Returns whether the ranges then say exactly
/// that; if not, they are left as they were.
bool narrow(Ranges& ranges, const Polynomial& condition);
/// The same for `difference != 0`.
bool exclude(Ranges& ranges, const Polynomial& difference);
/// The same for `difference == 0`.
bool pin(Ranges& ranges, const Polynomial& difference);

}  // namespace gpulab::offload
