// Recognises the statements that gather a sum, a product, a minimum or a maximum.
#pragma once

#include <optional>
#include <vector>

#include "offload/convert/variables.hpp"

namespace gpulab::offload {

enum class Operation { sum, product, minimum, maximum };

/// One statement such as `total += x[i]` or `if (x[i] > top) top = x[i]`.
struct Gathering {
  const Node* statement = nullptr;
  Path target;
  Operation operation = Operation::sum;
  std::vector<const Node*> operands;  ///< Everything in it but the target.
  std::vector<const Node*> mentions;  ///< Of the target.
  const Node* call = nullptr;         ///< Of fmax or the like.
};

std::optional<Gathering> as_gathering(const Node& statement);

/// For a function that returns the smaller or the larger of its two arguments, which.
std::optional<Operation> choice_made_by(const Node& call);

}  // namespace gpulab::offload
