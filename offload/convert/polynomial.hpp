// Whole-number expressions such as `i * n + j - 1`, in a form that can be reasoned about.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpulab::offload {

struct Variable;

struct Symbol {
  std::string text;  ///< An expression that is valid just before the loop, unless it is a counter.
  int counter = 0;  ///< 0 for what does not change in the loop. Inner counters have higher numbers.
  bool is_unsigned = false;
  std::optional<long> value{};  ///< Of a named constant.
  const Variable* variable = nullptr;

  bool operator==(const Symbol& other) const {
    return counter == other.counter && text == other.text && variable == other.variable;
  }
  bool operator<(const Symbol& other) const;
};

/// Arithmetic throws a Refusal where a coefficient would overflow.
class Polynomial {
 public:
  using Product = std::vector<Symbol>;  ///< Sorted.

  Polynomial(long number = 0);
  explicit Polynomial(const Symbol& symbol) : Polynomial({symbol}, 1) {}
  Polynomial(const Product& product, long coefficient);

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  bool operator==(const Polynomial&) const = default;

  [[nodiscard]] const std::map<Product, long>& terms() const { return terms_; }
  [[nodiscard]] long constant_term() const;
  /// With the values of named constants put in.
  [[nodiscard]] Polynomial folded() const;
  /// Its value, if it has only constants.
  [[nodiscard]] std::optional<long> value() const;
  [[nodiscard]] std::vector<Symbol> symbols() const;
  [[nodiscard]] std::vector<Symbol> counters() const;  ///< The innermost last.
  /// What `symbol` is multiplied by, in the terms that have it.
  [[nodiscard]] Polynomial coefficient_of(const Symbol& symbol) const;
  [[nodiscard]] Polynomial replaced(const std::function<Polynomial(const Symbol&)>& by) const;
  [[nodiscard]] Polynomial replaced(const Symbol& symbol, const Polynomial& by) const;

  /// As C++ that works it out in signed numbers.
  [[nodiscard]] std::string text() const;
  /// The same, safe to use as an operand.
  [[nodiscard]] std::string operand_text() const;
  /// The test that it is at least 0, such as "n >= 2".
  [[nodiscard]] std::string test_text() const;

 private:
  std::map<Product, long> terms_;
};

}  // namespace gpulab::offload
