#include "offload/convert/candidate.hpp"

#include <algorithm>

#include "offload/convert/dependence.hpp"

namespace gpulab::offload {
namespace {

/// With fewer iterations than this, the loops inside a loop make better use of a GPU.
constexpr long few_iterations = 64;
constexpr std::size_t deepest_nest = 4;

bool is_counted(const Node& node) {
  return node.kind == Node::for_loop || node.kind == Node::range_loop;
}

/// A kernel stands before its function, so the loop's text must mean the same there.
void require_movable_text(const Node& loop, const Node& body, const Program& program) {
  const Function& function = *loop.owner;
  if (!loop.owns_span || !body.owns_span || loop.is_macro)
    throw Refusal("it is written by a macro");
  int open_conditions = 0;
  const std::size_t end = program.token_at(loop.span.end);
  for (std::size_t i = program.token_at(function.top); i + 1 < end; ++i) {
    const Token& token = program.tokens[i];
    const std::string& next = program.tokens[i + 1].text;
    const bool is_in_loop = loop.span.holds(token.span);
    if (token.text == "constexpr" && token.span.begin >= *function.declarations.rbegin() &&
        token.span.end < function.body->span.begin) {
      throw Refusal("its function is constexpr, which a launch is not");
    }
    if (is_in_loop && is_one_of(token.text, "decltype typeof __typeof__ __LINE__ __COUNTER__")) {
      throw Refusal('`' + token.text + "` could mean something else in a kernel");
    }
    if (token.text != "#" || next == "pragma") continue;
    if (is_in_loop) open_conditions += next.starts_with("if") - (next == "endif");
    if (is_one_of(next, "define undef include") || open_conditions < 0 ||
        (is_in_loop && !body.span.holds(token.span))) {
      throw Refusal("its function has `#" + next + "` in it; move that above the function");
    }
  }
  if (open_conditions != 0) throw Refusal("an `#if` starts inside it and ends outside");
}

void require_suitable_place(const Node& loop, const Program& program) {
  if (loop.op == "while" || loop.op == "do") {
    throw Refusal("it is a " + loop.op +
                  " loop, whose number of iterations is not known when it starts");
  }
  if (!is_counted(loop))
    throw Refusal("it is not a counted loop: it lacks a start, a test or a step");
  if (loop.owner->is_template) throw Refusal("it is in a template, whose types are not known");
  for (const Node* around = loop.parent; around != nullptr; around = around->parent) {
    if (around->kind == Node::lambda) throw Refusal("it is in a lambda");
    if (around->kind == Node::other && around->type->kind != Type::other) {
      throw Refusal("it is inside an expression");
    }
  }
  for (const Function& function : program.functions) {
    if (function.is_from_library &&
        is_one_of(function.name,
                  "pthread_create thrd_create thread jthread async fork signal "
                  "sigaction _setjmp setjmp __sigsetjmp")) {
      throw Refusal("the program uses `" + function.name +
                    "`, so other code may run at any moment");
    }
  }
}

/// Gives threads to as many loops of a perfect nest as it can.
void analyse(Candidate& candidate, const Program& program) {
  const Node& loop = *candidate.node;
  std::size_t depth = 1;
  for (const Node* inner = &loop;
       depth < deepest_nest && is_counted(*inner) && is_counted(unbraced(inner->last())); ++depth) {
    inner = &unbraced(inner->last());
  }
  for (; depth > 0 && !candidate.effects; --depth) {
    try {
      require_suitable_place(loop, program);
      Effects effects = effects_of(loop, depth, program);
      require_independence(effects, program);
      candidate.parts = parts_of(effects, program);
      require_movable_text(loop, *effects.body, program);
      candidate.effects = std::move(effects);
    } catch (const Refusal& refusal) {
      candidate.reason = refusal.what();
    }
  }
  if (candidate.effects) candidate.reason.clear();
}

bool runs_inside(const Candidate& inner, const Candidate& outer) {
  return &inner != &outer && outer.effects &&
         (inner.node->is_in(*outer.node) ||
          std::ranges::count(outer.effects->helpers, inner.node->owner) > 0);
}

std::optional<long> iterations_of(const Effects& effects) {
  Polynomial count = 1;
  for (const ParallelLoop& loop : effects.loops) {
    if (loop.count.value() > few_iterations) return std::nullopt;
    count = count * loop.count;
  }
  return count.value();
}

bool is_merged_into(const Candidate& inner, const Candidate& outer) {
  return std::ranges::count(outer.effects->loops, inner.node, &ParallelLoop::node) > 0;
}

}  // namespace

std::deque<Candidate> find_candidates(const Program& program) {
  std::vector<const Node*> loops;
  for (const Node& node : program.nodes) {
    if (node.is_loop() && node.owner != nullptr && !node.owner->is_instance &&
        !(node.is_macro && node.op == "do") && program.line_at(node.span.begin) > 0) {
      loops.push_back(&node);
    }
  }
  std::ranges::stable_sort(loops, {}, [](const Node* loop) { return loop->span.begin; });
  std::deque<Candidate> candidates;
  for (const Node* loop : loops) {
    analyse(candidates.emplace_back(Candidate{loop, program.line_at(loop->span.begin)}), program);
  }

  for (Candidate& outer : candidates) {
    const auto count = outer.effects ? iterations_of(*outer.effects) : std::nullopt;
    const auto is_better = [&](const Candidate& inner) {
      return inner.effects && runs_inside(inner, outer) && !is_merged_into(inner, outer) &&
             iterations_of(*inner.effects).value_or(few_iterations) >= few_iterations;
    };
    if (count && *count < few_iterations && std::ranges::any_of(candidates, is_better)) {
      outer.effects.reset();
      outer.reason = "it has only " + std::to_string(*count) +
                     " iterations, so the loops that it runs get the threads instead";
    }
  }
  for (Candidate& inner : candidates) {
    for (const Candidate& outer : candidates) {
      const auto holds_it = [&](const Candidate& third) { return runs_inside(outer, third); };
      if (inner.outer == nullptr && runs_inside(inner, outer) &&
          std::ranges::none_of(candidates, holds_it)) {
        inner.outer = &outer;
        inner.is_merged = is_merged_into(inner, outer);
      }
    }
  }
  for (Candidate& inner : candidates) {
    if (inner.outer == nullptr) continue;
    inner.effects.reset();
    inner.reason = inner.is_merged ? ""
                                   : "each thread of the loop at line " +
                                         std::to_string(inner.outer->line) + " runs all of it";
  }
  return candidates;
}

}  // namespace gpulab::offload
