#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "autograder/classroom/reports.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr std::size_t fastest_shown = 3;
constexpr std::size_t score_bands = 5;
constexpr std::size_t longest_bar = 40;

using Tally = std::map<std::string, int>;

std::string commonest_first(const Tally& tally) {
  std::vector<std::pair<int, std::string>> order;
  for (const auto& [name, count] : tally) order.emplace_back(-count, name);
  std::ranges::sort(order);
  std::vector<std::string> parts(order.size());
  std::ranges::transform(order, parts.begin(), [](const auto& each) {
    return fmt::format("{} {}", -each.first, each.second);
  });
  return join(parts, ", ");
}

std::string tools_part(const Classroom& room, const std::vector<Marks>& everyone) {
  std::map<std::string, std::string> tools;
  for (const Marks& marks : everyone) {
    for (const StepMark& mark : marks.steps) {
      if (!mark.verdict || mark.verdict->graded_with.empty()) continue;
      tools[mark.verdict->tools] = mark.verdict->graded_with;
    }
  }
  std::string text = fmt::format("The secret seed is {}\n", room.settings.seed);
  for (const auto& [digest, description] : tools) {
    text += "Graded on " + description + '\n';
  }
  if (tools.size() > 1) {
    text +=
        "Not all were graded with the same tools: grade the whole class again on one machine.\n";
  }
  return text;
}

std::string scores_part(const std::vector<Marks>& everyone) {
  const double most = everyone.front().max_score;
  std::vector<double> scores;
  std::vector<std::size_t> bands(score_bands);
  for (const Marks& marks : everyone) {
    scores.push_back(marks.score);
    const auto band = static_cast<std::size_t>(most > 0 ? marks.score * score_bands / most : 0);
    ++bands[std::min(band, score_bands - 1)];
  }
  std::ranges::sort(scores);
  const std::size_t count = scores.size();
  std::string text = fmt::format(
      "\nScores out of {}: mean {:.1f}, median {}, lowest {}, highest {}\n", points_text(most),
      std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(count),
      points_text((scores[(count - 1) / 2] + scores[count / 2]) / 2), points_text(scores.front()),
      points_text(scores.back()));
  for (std::size_t band = score_bands; band-- > 0;) {
    const std::size_t bar = (bands[band] * longest_bar + count - 1) / count;
    text += fmt::format("  from {:>2}% {:>5}{}\n", 100 * band / score_bands, bands[band],
                        bar == 0 ? "" : "  " + std::string(bar, '#'));
  }
  return text;
}

std::string step_part(const std::vector<Marks>& everyone, std::size_t index) {
  Tally statuses;
  Tally findings;
  std::vector<std::pair<const Verdict*, const Student*>> timed;
  for (const Marks& marks : everyone) {
    const StepMark& mark = marks.steps[index];
    ++statuses[mark.status];
    if (!mark.verdict) continue;
    for (const std::string& kind : mark.verdict->findings) ++findings[kind];
    if (mark.verdict->speedup > 0) timed.emplace_back(&*mark.verdict, marks.student);
  }
  const StepMark& any = everyone.front().steps[index];
  std::string text =
      fmt::format("\n{}{}: {}\n", name_of(*any.lab, *any.step),
                  any.step->optional ? " (optional)" : "", commonest_first(statuses));
  if (!findings.empty()) text += "  findings: " + commonest_first(findings) + '\n';
  std::ranges::stable_sort(timed, {}, [](const auto& each) { return each.first->time_us; });
  for (std::size_t i = 0; i < std::min(timed.size(), fastest_shown); ++i) {
    const auto& [verdict, student] = timed[i];
    text += fmt::format("  {:<9} {} {}, {:.2f}x: {}\n", i == 0 ? "fastest:" : "",
                        verdict->is_measured ? "measured" : "modelled",
                        duration_text(verdict->time_us), verdict->speedup, student->name);
  }
  return text;
}

}  // namespace

std::string summary_text(const Classroom& room, const std::vector<Marks>& everyone) {
  std::string text = fmt::format("{}: {} student{}, {} late\n", room.course.title, everyone.size(),
                                 everyone.size() == 1 ? "" : "s",
                                 std::ranges::count(everyone, true, &Marks::late)) +
                     tools_part(room, everyone) + scores_part(everyone);
  for (std::size_t i = 0; i < everyone.front().steps.size(); ++i) text += step_part(everyone, i);

  std::string notes;
  std::string review;
  for (const Marks& marks : everyone) {
    const auto lines = [&](const std::vector<std::string>& list) {
      return list.empty()
                 ? ""
                 : fmt::format("  {}\n    {}\n", marks.student->name, join(list, "\n    "));
    };
    notes += lines(marks.student->submission.notes);
    review += lines(marks.review);
  }
  if (!notes.empty()) text += "\nAbout the files:\n" + notes;
  if (!review.empty()) text += "\nFor your review, since these scores are not final:\n" + review;
  return text;
}

}  // namespace gpulab
