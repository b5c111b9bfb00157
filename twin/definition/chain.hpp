#pragma once

#include <functional>

namespace mu {
class Parser;
}

namespace fieldcast::twin {

/// The parser's formula as a chain of operations on one running value, which stays in a register:
/// about three times as fast as the parser's stack, with the same results. Empty if the formula has
/// more than arithmetic and functions of one argument.
[[nodiscard]] std::function<double()> as_chain(const mu::Parser& parser);

}  // namespace fieldcast::twin
