#pragma once

#include <functional>
#include <map>

#include "rom/variable_survey.hpp"

namespace fieldcast {
struct Artifact;
struct Study;
}  // namespace fieldcast

namespace fieldcast::rom {

/// Arrays by name.
using Numbers = std::map<std::string, std::vector<double>>;
using NumbersAt = std::function<Numbers(const std::vector<double>& inputs)>;

/// The parts of a study's formulas through which its inputs act. A step or a peak in an input lies
/// within such a part, and the model's numbers are products of the parts, or smooth in them.
[[nodiscard]] VariableSurvey survey_variables(const Study& study);

/// Stores each array that `numbers_at` gives as an InputArray: a polynomial of the survey's
/// variables, with the fewest terms that follow it at `least_samples` points or more. Returns each
/// array's largest misfit, over its largest entry.
std::map<std::string, double> fit_to_variables(Artifact& artifact, const VariableSurvey& survey,
                                               const NumbersAt& numbers_at,
                                               std::size_t least_samples);

}  // namespace fieldcast::rom
