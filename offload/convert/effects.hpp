// What a nest of loops reads and writes.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "offload/convert/ranges.hpp"
#include "offload/convert/reductions.hpp"

namespace gpulab::offload {

/// A number or an array that comes from outside the loop.
struct Input {
  Path path;
  std::vector<const Node*> mentions{};  ///< In the body. None if only the loop's header needs it.
  bool is_always_used = false;
  bool is_passed_on = false;  ///< The body makes a pointer or a reference to it.
  bool is_a_length = false;   ///< Of an array that the body declares.

  std::vector<const Node*> ranges{};  ///< The mentions that an inner range-based loop goes through.

  [[nodiscard]] bool is_array() const {
    return path.type->kind == Type::pointer || path.type->is_indexed();
  }
  /// Whether its rows lie apart from each other, as in a `double**` or a vector of vectors.
  [[nodiscard]] bool has_separate_rows() const {
    const Type::Kind row = is_array() ? path.type->element->kind : Type::other;
    return row == Type::pointer || row == Type::container;
  }
};

/// One for each dimension, and a field's number for each member. Nothing where it is unknown.
using Subscripts = std::vector<std::optional<Polynomial>>;

struct Access {
  std::size_t input = 0;
  Subscripts subscripts;
  bool writes = false;
  Ranges ranges;
  bool is_sure = false;  ///< It happens for every value in the ranges.
  int depth = 0;         ///< How many conditions and inner loops it is under.
  const Node* node = nullptr;
};

/// A loop whose iterations become threads.
struct ParallelLoop {
  const Node* node = nullptr;
  const Variable* variable = nullptr;  ///< The counter, or a range-based loop's element.
  Symbol counter;
  Polynomial first;
  Polynomial room;  ///< It runs if this is at least 0.
  Polynomial count;
  long step = 1;
  std::optional<std::size_t> range{};  ///< The input that a range-based loop goes through.
};

struct Reduction {
  Path target;
  Operation operation;
  std::vector<const Node*> mentions;
};

/// A variable from outside that each iteration sets before it uses it.
struct Temporary {
  const Variable* variable = nullptr;
  bool is_live = false;  ///< Its last value is needed after the loop.
};

struct Effects {
  std::vector<ParallelLoop> loops;  ///< The outermost first.
  const Node* body = nullptr;
  std::vector<Input> inputs;
  std::vector<Access> accesses;
  std::vector<Reduction> reductions;
  std::vector<Temporary> temporaries;
  std::vector<const Function*> helpers;
  std::vector<const Node*> helper_globals;    ///< Where they read global variables.
  std::vector<const Node*> standard_choices;  ///< Calls of std::min and std::max.
  std::vector<const Node*> standard_limits;   ///< Such as std::numeric_limits<int>::max().
  /// Arguments of std::cos and the like, which a kernel must first convert to the result's type.
  std::vector<const Node*> promoted_arguments;
  /// Multiplications that must not be fused with an addition, since a decision hangs on them.
  std::vector<const Node*> exact_products;
  Assumptions assumptions;
  bool may_wrap = false;  ///< The outer loop's own test is right only under the assumptions.
};

/// Follows one iteration of the first `depth` loops of a perfect nest. Throws a Refusal for
/// anything that a kernel could not do, or that is not understood.
Effects effects_of(const Node& loop, std::size_t depth, const Program& program);

}  // namespace gpulab::offload
