#pragma once

#include <pybind11/pybind11.h>

#include "core/json.hpp"

// Between JSON and Python's own values, with no text in between: that would cost a long series
// several times what running it does.
namespace fieldcast::python {

/// Takes paths and NumPy's values too. Throws InputError for NaN and infinity.
[[nodiscard]] Json json_of(pybind11::handle value, int depth = 0);

/// A number that is not finite becomes None, as it is null in JSON's text.
[[nodiscard]] pybind11::object python_of(const Json& json);

}  // namespace fieldcast::python
