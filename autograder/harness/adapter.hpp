// Works out from a function's declaration how to call it. The grader compiles this with the lab's
// steps.hpp and a main that says `return gpulab::harness::serve<&name>();`.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "autograder/harness/protocol.hpp"

namespace gpulab::harness {

using Invoker = void (*)(const Request&, Value& result);

/// Answers the grader until it hangs up.
int serve(const Signature& signature, Invoker invoke);

template <typename T>
T unpack(const Value& bytes) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(Value),
                "a step's parameters are plain values of at most 128 bytes, not references");
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <typename Result, typename... Parameters>
constexpr Signature signature_of(Result (*)(Parameters...)) {
  static_assert(sizeof...(Parameters) <= most_parameters, "a step has at most 16 parameters");
  return {judge::type_of<Result>(), sizeof...(Parameters), {judge::type_of<Parameters>()...}};
}

template <typename Result, typename... Parameters, std::size_t... Index>
void call(Result (*function)(Parameters...), const Request& request, Value& result,
          std::index_sequence<Index...>) {
  if constexpr (std::is_void_v<Result>) {
    function(unpack<Parameters>(request.arguments[Index])...);
  } else {
    static_assert(std::is_trivially_copyable_v<Result> && sizeof(Result) <= sizeof(Value));
    const Result returned = function(unpack<Parameters>(request.arguments[Index])...);
    std::memcpy(result.data(), &returned, sizeof returned);
  }
}

template <auto Function>
int serve() {
  static constexpr Signature signature = signature_of(Function);
  return serve(signature, [](const Request& request, Value& result) {
    call(Function, request, result, std::make_index_sequence<signature.parameter_count>());
  });
}

}  // namespace gpulab::harness
