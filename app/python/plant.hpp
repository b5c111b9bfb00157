#pragma once

#include "app/python/bindings.hpp"

namespace fieldcast::python {

/// Plant models with behaviour written in Python, and models as an optimiser's objective.
void bind_plant(pybind11::module_& module);

}  // namespace fieldcast::python
