// Turns Clang's types into ours.
#pragma once

#include <map>

#include "offload/convert/clang.hpp"
#include "offload/convert/syntax.hpp"

namespace gpulab::offload {

class TypeReader {
 public:
  explicit TypeReader(std::deque<Type>& types) : types_(types) {}

  const Type* read(CXType type);
  /// A parameter that is written as an array is a pointer, though libclang does not say so.
  const Type* decayed(const Type* type);

 private:
  void describe(Type& type, CXType written);
  void describe_class(Type& type, CXType canonical);

  std::deque<Type>& types_;
  std::map<const void*, const Type*> known_;
};

/// The fields of a class, in order.
std::vector<CXCursor> fields_of(CXType type);

}  // namespace gpulab::offload
