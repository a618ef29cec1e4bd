#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "offload/plan.hpp"

namespace gpulab::offload {
namespace {

using nlohmann::json;

constexpr int plan_format = 1;

/// A source need not be UTF-8, so each of its bytes is stored as the character of that number.
std::string bytes_to_text(const std::string& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

std::string bytes_of(const json& value) {
  const std::string text = value;
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    bytes +=
        (text[i] & 0x80) == 0 ? text[i] : static_cast<char>(text[i] << 6 | (text[i + 1] & 0x3F));
    i += (text[i] & 0x80) != 0;
  }
  return bytes;
}

json index_or_null(const std::optional<int>& index) { return index ? json(*index) : json(); }

Plan read_plan(const json& file) {
  Plan plan = {
      bytes_of(file.at("file")), file.at("language"), bytes_of(file.at("original")), {}, {}, {}};
  for (const json& kernel : file.at("kernels")) {
    plan.kernels.push_back(
        {bytes_of(kernel.at("name")), kernel.at("line"), bytes_of(kernel.at("launch"))});
  }
  const auto kernel_of = [&](const json& index) -> std::optional<int> {
    if (index.is_null()) return std::nullopt;
    if (index < 0 || index >= plan.kernels.size()) {
      throw std::runtime_error("the plan names a kernel that it does not have");
    }
    return index.get<int>();
  };
  for (const json& loop : file.at("loops")) {
    plan.loops.push_back({loop.at("line"), bytes_of(loop.at("function")), loop.at("pattern"),
                          bytes_of(loop.at("reason")), kernel_of(loop.at("kernel")),
                          loop.at("inner")});
  }
  for (const json& piece : file.at("pieces")) {
    plan.pieces.push_back({bytes_of(piece.at("text")),
                           {},
                           bytes_of(piece.at("otherwise")),
                           kernel_of(piece.at("loop"))});
    for (const json& kernel : piece.at("kernels")) {
      plan.pieces.back().kernels.insert(*kernel_of(kernel.get<int>()));
    }
  }
  return plan;
}

}  // namespace

std::string to_json(const Plan& plan) {
  json file = {{"format", plan_format},     {"file", bytes_to_text(plan.file)},
               {"language", plan.language}, {"original", bytes_to_text(plan.original)},
               {"kernels", json::array()},  {"loops", json::array()},
               {"pieces", json::array()}};
  for (const Kernel& kernel : plan.kernels) {
    file["kernels"].push_back({{"name", bytes_to_text(kernel.name)},
                               {"line", kernel.line},
                               {"launch", bytes_to_text(kernel.launch)}});
  }
  for (const Loop& loop : plan.loops) {
    file["loops"].push_back({{"line", loop.line},
                             {"function", bytes_to_text(loop.function)},
                             {"pattern", loop.pattern},
                             {"reason", bytes_to_text(loop.reason)},
                             {"kernel", index_or_null(loop.kernel)},
                             {"inner", loop.is_inner}});
  }
  for (const Piece& piece : plan.pieces) {
    file["pieces"].push_back({{"text", bytes_to_text(piece.text)},
                              {"kernels", piece.kernels},
                              {"otherwise", bytes_to_text(piece.otherwise)},
                              {"loop", index_or_null(piece.loop)}});
  }
  return file.dump(1) + '\n';
}

Plan plan_from_json(const std::string& text) {
  try {
    const json file = json::parse(text);
    if (file.at("format") != plan_format) {
      throw std::runtime_error("the plan has format " + file["format"].dump() +
                               ", and this gpulab reads format 1: update gpulab");
    }
    return read_plan(file);
  } catch (const json::exception&) {
    throw std::runtime_error("it is not a plan that `gpulab offload --plan` wrote");
  }
}

}  // namespace gpulab::offload
