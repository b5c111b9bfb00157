#pragma once

#include <functional>
#include <string>

#include "core/error.hpp"
#include "core/expression.hpp"

namespace mu {
class Parser;
}

namespace fieldcast {

/// Makes `parser` ready to evaluate `text`, in the language that all formulas share. `bind` says
/// where each name's value is kept. Messages quote `written`, the text as the user gave it.
void compile_formula(mu::Parser& parser, const std::string& text, const std::string& written,
                     const Place& place, const std::function<double*(const std::string&)>& bind);

/// Never true of a value that is not finite.
[[nodiscard]] bool is_within(double value, const Bounds& bounds);

/// "above 0 and at most 1".
[[nodiscard]] std::string describe(const Bounds& bounds);

}  // namespace fieldcast
