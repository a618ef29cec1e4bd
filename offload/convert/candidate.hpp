// Decides, for each loop of a program, whether it can run on a GPU.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "offload/convert/footprint.hpp"

namespace gpulab::offload {

struct Candidate {
  const Node* node = nullptr;
  int line = 0;
  std::optional<Effects> effects{};  ///< Only of a loop that can become a kernel.
  std::vector<Part> parts{};
  std::string reason{};              ///< Why it cannot.
  const Candidate* outer = nullptr;  ///< The loop whose kernel it is part of.
  bool is_merged = false;            ///< Its iterations are threads of that kernel too.
};

/// All the loops in the user's file, in order.
std::deque<Candidate> find_candidates(const Program& program);

}  // namespace gpulab::offload
