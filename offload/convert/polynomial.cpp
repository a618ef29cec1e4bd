#include "offload/convert/polynomial.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

#include "offload/convert/syntax.hpp"

namespace gpulab::offload {
namespace {

long fitting(__int128 number) {
  constexpr long largest = 1L << 62;
  if (number > largest || number < -largest) throw Refusal("its indices are too large to follow");
  return static_cast<long>(number);
}

std::string term_text(const Polynomial::Product& product, long size) {
  std::string text;
  for (const Symbol& symbol : product) {
    const bool widens = symbol.is_unsigned || (text.empty() && (product.size() > 1 || size != 1));
    text += (text.empty() ? "" : " * ") + std::string(widens ? "(long)" : "") + symbol.text;
  }
  if (text.empty()) return std::to_string(size);
  return size == 1 ? text : text + " * " + std::to_string(size);
}

}  // namespace

bool Symbol::operator<(const Symbol& other) const {
  return std::tie(counter, text, variable) < std::tie(other.counter, other.text, other.variable);
}

Polynomial::Polynomial(long number) : Polynomial({}, number) {}

Polynomial::Polynomial(const Product& product, long coefficient) {
  if (coefficient != 0) terms_[product] = coefficient;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [product, coefficient] : b.terms_) {
    long& sum = a.terms_[product];
    sum = fitting(static_cast<__int128>(sum) + coefficient);
    if (sum == 0) a.terms_.erase(product);
  }
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial sum;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Polynomial::Product product(left.size() + right.size());
      std::merge(left.begin(), left.end(), right.begin(), right.end(), product.begin());
      sum = std::move(sum) + Polynomial(product, fitting(static_cast<__int128>(x) * y));
    }
  }
  return sum;
}

long Polynomial::constant_term() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

Polynomial Polynomial::folded() const {
  return replaced(
      [](const Symbol& symbol) { return symbol.value ? *symbol.value : Polynomial(symbol); });
}

std::optional<long> Polynomial::value() const {
  const Polynomial plain = folded();
  return plain.symbols().empty() ? std::optional(plain.constant_term()) : std::nullopt;
}

std::vector<Symbol> Polynomial::symbols() const {
  std::set<Symbol> all;
  for (const auto& [product, coefficient] : terms_) all.insert(product.begin(), product.end());
  return {all.begin(), all.end()};
}

std::vector<Symbol> Polynomial::counters() const {
  std::vector<Symbol> all = symbols();
  std::erase_if(all, [](const Symbol& symbol) { return symbol.counter == 0; });
  return all;
}

Polynomial Polynomial::coefficient_of(const Symbol& symbol) const {
  Polynomial sum;
  for (const auto& [product, coefficient] : terms_) {
    Product rest = product;
    const auto found = std::find(rest.begin(), rest.end(), symbol);
    if (found == rest.end()) continue;
    rest.erase(found);
    sum = std::move(sum) + Polynomial(rest, coefficient);
  }
  return sum;
}

Polynomial Polynomial::replaced(const std::function<Polynomial(const Symbol&)>& by) const {
  Polynomial sum;
  for (const auto& [product, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (const Symbol& symbol : product) term = term * by(symbol);
    sum = std::move(sum) + term;
  }
  return sum;
}

Polynomial Polynomial::replaced(const Symbol& symbol, const Polynomial& by) const {
  return replaced([&](const Symbol& each) { return each == symbol ? by : Polynomial(each); });
}

std::string Polynomial::text() const {
  std::vector<std::pair<Product, long>> order(terms_.begin(), terms_.end());
  std::ranges::stable_sort(order, std::greater(), [](const auto& term) {
    return std::pair(term.second > 0, term.first.size());
  });
  std::string text;
  for (const auto& [product, coefficient] : order) {
    const char* const sign = coefficient < 0 ? (text.empty() ? "-" : " - ") : " + ";
    text +=
        (text.empty() && coefficient > 0 ? "" : sign) + term_text(product, std::abs(coefficient));
  }
  return text.empty() ? "0" : text;
}

std::string Polynomial::operand_text() const {
  const bool is_simple = terms_.size() == 1 && text().find(' ') == std::string::npos;
  return is_simple || terms_.empty() ? text() : '(' + text() + ')';
}

std::string Polynomial::test_text() const {
  Polynomial left;
  for (const auto& [product, coefficient] : terms_) {
    if (coefficient > 0) left = left + Polynomial(product, coefficient);
  }
  const Polynomial right = left - *this;
  return right.constant_term() == 1 ? left.text() + " > " + (right - 1).text()
                                    : left.text() + " >= " + right.text();
}

}  // namespace gpulab::offload
