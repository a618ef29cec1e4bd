#include "autograder/learner/saves.hpp"

namespace gpulab {

Saves::Saves(std::vector<Place> places) : places_(std::move(places)) {
  for (const Place place : places_) {
    const std::vector<std::string> version = graded_texts(*place.lab, *place.step);
    versions_.push_back({version, version});
  }
}

std::vector<Place> Saves::look() {
  std::vector<Place> saved;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const std::vector<std::string> now = graded_texts(*places_[i].lab, *places_[i].step);
    const bool has_settled = std::exchange(versions_[i].seen, now) == now && !now.empty();
    if (has_settled && std::exchange(versions_[i].reported, now) != now) {
      saved.push_back(places_[i]);
    }
  }
  return saved;
}

}  // namespace gpulab
