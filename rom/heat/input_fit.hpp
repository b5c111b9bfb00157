#pragma once

#include <functional>
#include <map>

#include "rom/variable_survey.hpp"

namespace fieldcast {
struct Artifact;
struct Study;
}  // namespace fieldcast

namespace fieldcast::rom {

using NamedArrays = std::map<std::string, std::vector<double>>;
using ArraysAt = std::function<NamedArrays(const std::vector<double>& inputs)>;

/// Surveys the subexpressions through which the inputs enter the study's formulas. They contain any
/// steps and peaks, so the model's arrays are smooth functions of them.
[[nodiscard]] VariableSurvey survey_variables(const Study& study);

/// Fits each array as a sparse polynomial of the survey's variables, at `least_samples` points or
/// more, and stores it as a PolynomialArray. Returns each array's largest relative misfit.
std::map<std::string, double> fit_to_variables(Artifact& artifact, const VariableSurvey& survey,
                                               const ArraysAt& arrays_at,
                                               std::size_t least_samples);

}  // namespace fieldcast::rom
