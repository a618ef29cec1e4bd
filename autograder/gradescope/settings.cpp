#include "autograder/gradescope/settings.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace gpulab::gradescope {
namespace {

constexpr int settings_format = 1;

}  // namespace

std::string to_json(const Settings& settings) {
  const nlohmann::json json = {{"format", settings_format},
                               {"seed", settings.seed},
                               {"seconds", settings.seconds},
                               {"confinement", settings.confinement}};
  return json.dump(2) + '\n';
}

Settings load_settings(const fs::path& file) {
  // Its own message for a mistake would quote the file, and with it the seed.
  const nlohmann::json json = nlohmann::json::parse(read_file(file), nullptr, false);
  if (!json.is_object()) throw std::runtime_error(file.string() + " is not JSON");
  if (json.at("format") != settings_format) {
    throw std::runtime_error(file.string() + " has format " + json.at("format").dump() +
                             ", which needs a newer gpulab");
  }
  return {json.at("seed"), json.at("seconds"), json.at("confinement")};
}

}  // namespace gpulab::gradescope
