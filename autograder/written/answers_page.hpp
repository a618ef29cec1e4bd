// The page from which an instructor marks written answers.
#pragma once

#include "autograder/written/marking_sheet.hpp"

namespace gpulab {

/// HTML without scripts: question by question, each student's answer beside the model answer, in
/// the order of the marking sheet's rows.
std::string answers_page(const Course& course, const std::vector<WrittenAnswers>& files,
                         const MarkingSheet& sheet);

}  // namespace gpulab
