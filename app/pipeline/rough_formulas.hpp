#pragma once

#include "core/study.hpp"

namespace fieldcast::app {

/// The formulas of the inputs in a study's `[model]` that have a step, a kink or a narrow peak,
/// each as an Input whose name is the formula and whose range is what it takes. The outputs of a
/// field model are smooth in these, where they are not in the inputs.
[[nodiscard]] std::vector<Input> rough_formulas(const Study& study);

}  // namespace fieldcast::app
