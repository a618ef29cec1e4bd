// Lab 12, step 2. The statistics come first, since they say what kind of mistake was made.
#include <cstddef>
#include <span>
#include <vector>

#include "autograder/judge/judge.hpp"
#include "generator.hpp"
#include "vectors.hpp"

namespace {

/// The difference of two independent numbers has twice their variance, and less if they are alike.
/// No number is used twice in a sample, so that its members are independent too.
void expect_white_noise(gpulab::judge::Trial& trial, std::span<const float2> noise,
                        std::size_t count) {
  langevin::Sample numbers;
  langevin::Sample across_axes;
  langevin::Sample across_beads;
  langevin::Sample across_ticks;
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const langevin::Vector pair = langevin::xy(noise[i]);
    numbers.add(pair);
    across_axes.add(pair.x - pair.y);
    if (i % count % 2 == 1) across_beads.add(pair - langevin::xy(noise[i - 1]));
    if (i / count % 2 == 1) across_ticks.add(pair - langevin::xy(noise[i - count]));
  }
  numbers.expect(trial, 1, "the noise's mean square", "Check the uniform numbers and the radius.");
  across_axes.expect(trial, 2, "the mean square of x - y", "The two axes are correlated.");
  across_beads.expect(trial, 2, "the mean square difference from one bead to the next",
                      "The beads are correlated.");
  across_ticks.expect(trial, 2, "the mean square difference from one tick to the next",
                      "The ticks are correlated.");
}

}  // namespace

GPULAB_JUDGE(draw_noise, trial) {
  const int count = trial.number("count");
  const int ticks = trial.number("ticks");
  const langevin::Draw draw(trial);
  const std::vector<float2> exact = draw.table(count, ticks);
  const auto noise = trial.output<float2>("noise", exact.size());

  trial.call(count, draw.first_tick, ticks, draw.seed, noise);

  expect_white_noise(trial, noise.result(), count);
  langevin::expect_vectors(trial, noise.with_columns(count), [&](std::size_t i) {
    const langevin::Vector pair = langevin::xy(exact[i]);
    return langevin::CloseVector{pair, langevin::noise_budget(pair)};
  });
}
