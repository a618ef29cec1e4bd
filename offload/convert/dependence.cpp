#include "offload/convert/dependence.hpp"

#include <algorithm>

namespace gpulab::offload {
namespace {

/// How far a stencil reaches. A size is likely to be larger.
constexpr long widest_halo = 4;

/// One subscript of one access.
struct Index {
  Polynomial value;
  const Ranges* ranges;
};

/// Whether a need that cannot be proved will usually hold, and so is worth a test at run time.
bool is_likely(const Polynomial& need, bool is_stride) {
  const Polynomial plain = need.folded();
  std::size_t degree = 0;
  for (const auto& [product, coefficient] : plain.terms())
    degree = std::max(degree, product.size());
  const auto leads = [&](bool positive) {
    return std::ranges::any_of(plain.terms(), [&](const auto& term) {
      return term.first.size() == degree && (term.second > 0) == positive;
    });
  };
  // A row of `width` elements is likely to fit into a stride of `pitch`.
  if (is_stride) return plain.terms().empty() || leads(true);
  return plain.terms().empty() ||
         (leads(true) && !leads(false) && plain.constant_term() >= -widest_halo);
}

/// Without the terms that are multiples of `modulus`, which has one term.
Polynomial remainder_of(const Polynomial& value, const Polynomial& modulus) {
  const auto& [factors, size] = *modulus.terms().begin();
  Polynomial rest;
  for (const auto& [product, coefficient] : value.terms()) {
    if (coefficient % size != 0 ||
        !std::includes(product.begin(), product.end(), factors.begin(), factors.end())) {
      rest = rest + Polynomial(product, coefficient);
    }
  }
  return rest;
}

class Separation {
 public:
  Separation(const ParallelLoop& loop, const Assumptions& assumptions)
      : loop_(loop), assumptions_(assumptions) {}

  /// Looks for needs under which the two differ whenever the loop's counter does.
  void consider(const Index& a, const Index& b) {
    compare(a, b, {});
    // In `i * n + j`, what is left over from the multiples of n tells different j apart.
    for (const Symbol& counter : a.value.counters()) {
      Polynomial modulus = a.value.coefficient_of(counter);
      if (counter == loop_.counter || modulus.terms().size() == 0 || !modulus.counters().empty()) {
        continue;
      }
      if (modulus.terms().size() > 1) {
        consider_rows(a, b, counter, modulus);
        continue;
      }
      if (modulus.terms().begin()->second < 0) modulus = modulus * -1;
      Index x = {remainder_of(a.value, modulus), a.ranges};
      const Index y = {remainder_of(b.value, modulus), b.ranges};
      if (const auto size = modulus.value()) {
        const long gap = x.value.constant_term() - y.value.constant_term();
        x.value = x.value - (gap + (gap < 0 ? -*size : *size) / 2) / *size * *size;
      }
      compare_within(x, y, modulus);
    }
  }

  std::optional<Needs> best;

 private:
  /// The same for rows of a length such as `n + 2`.
  void consider_rows(const Index& a, const Index& b, const Symbol& row, const Polynomial& length) {
    if (b.value.coefficient_of(row) != length) return;
    for (const long shift : {0, 1, -1, 2, -2}) {
      compare_within({a.value.replaced(row, shift), a.ranges}, {b.value.replaced(row, 0), b.ranges},
                     length);
    }
  }

  void compare_within(const Index& a, const Index& b, const Polynomial& modulus) {
    Needs needs;
    const auto gap = difference(a, b, needs);
    if (!gap) return;
    const Needs fits = {modulus - 1 - gap->high, modulus - 1 + gap->low};
    if (!are_likely(fits, true)) return;
    needs.insert(needs.end(), fits.begin(), fits.end());
    compare(a, b, needs);
  }

  void compare(const Index& a, const Index& b, const Needs& given) {
    Needs needs = given;
    if (const auto gap = difference(a, b, needs)) {
      offer(needs, {gap->low - 1}, false);
      offer(needs, {gap->high * -1 - 1}, false);
    }
    const Polynomial slope = a.value.coefficient_of(loop_.counter);
    if (slope == 0 || slope != b.value.coefficient_of(loop_.counter) || !slope.counters().empty()) {
      return;
    }
    needs = given;
    const auto rest = difference({a.value.replaced(loop_.counter, 0), a.ranges},
                                 {b.value.replaced(loop_.counter, 0), b.ranges}, needs);
    if (!rest) return;
    for (const long step : {loop_.step, -loop_.step}) {
      const Polynomial stride = slope * step;
      if (!is_likely(stride - 1, false)) continue;
      offer(needs, {stride - 1 - rest->high, stride - 1 + rest->low}, true);
    }
  }

  /// Between any value of the one and any value of the other.
  static std::optional<Interval> difference(const Index& a, const Index& b, Needs& needs) {
    const auto x = bounds_of(a.value, *a.ranges, needs);
    const auto y = bounds_of(b.value, *b.ranges, needs);
    if (!x || !y) return std::nullopt;
    return Interval{x->low - y->high, x->high - y->low};
  }

  [[nodiscard]] bool are_likely(const Needs& needs, bool is_stride) const {
    return std::ranges::all_of(needs, [&](const Polynomial& need) {
      return assumptions_.prove(need) || is_likely(need, is_stride);
    });
  }

  void offer(Needs needs, const Needs& decisive, bool is_stride) {
    if (!are_likely(decisive, is_stride)) return;
    needs.insert(needs.end(), decisive.begin(), decisive.end());
    std::erase_if(needs, [&](const Polynomial& need) { return assumptions_.prove(need); });
    if (Assumptions(assumptions_).add(needs) && (!best || needs.size() < best->size()))
      best = needs;
  }

  const ParallelLoop& loop_;
  const Assumptions& assumptions_;
};

std::string conflict_between(const Access& write, const Access& other, const ParallelLoop& loop,
                             const Program& program) {
  const auto is_unknown = [](const Access& access) {
    return std::ranges::any_of(access.subscripts, [](const auto& index) {
      return !index || std::ranges::count(index->counters(), "%", &Symbol::text) > 0;
    });
  };
  const auto moves = [&](const std::optional<Polynomial>& index) {
    return index->coefficient_of(loop.counter) != 0;
  };
  const std::string written = program.quote(*write.node);
  const std::string read = program.quote(*other.node);
  if (write.node->kind == Node::call && write.node->function->body != nullptr) {
    return written + " writes elements that another iteration may use";
  }
  if (is_unknown(write)) {
    return "two iterations may write the same element: the index of " + written +
           " is known only as it runs";
  }
  if (std::ranges::none_of(write.subscripts, moves) && written == read) {
    return "every iteration writes " + written + ", whose index does not depend on `" +
           loop.counter.text + '`';
  }
  if (other.writes) {
    return "two iterations may write the same element, as " + written +
           (written == read ? "" : " and as " + read);
  }
  return "one iteration may read, as " + read + ", what another writes as " + written;
}

void separate(const Access& write, const Access& other, const ParallelLoop& loop, Effects& effects,
              const Program& program) {
  Separation separation(loop, effects.assumptions);
  const std::size_t dimensions = std::min(write.subscripts.size(), other.subscripts.size());
  for (std::size_t i = 0; i < dimensions; ++i) {
    if (!write.subscripts[i] || !other.subscripts[i]) continue;
    separation.consider({write.subscripts[i]->folded(), &write.ranges},
                        {other.subscripts[i]->folded(), &other.ranges});
  }
  if (!separation.best) throw Refusal(conflict_between(write, other, loop, program));
  effects.assumptions.add(*separation.best);
}

}  // namespace

void require_independence(Effects& effects, const Program& program) {
  for (const ParallelLoop& loop : effects.loops) {
    for (const Access& write : effects.accesses) {
      if (!write.writes) continue;
      separate(write, write, loop, effects, program);
      for (const Access& other : effects.accesses) {
        if (other.input == write.input) separate(write, other, loop, effects, program);
      }
    }
  }
}

}  // namespace gpulab::offload
