#pragma once

#include <pybind11/pybind11.h>

#include <memory>

#include "twin/simulator.hpp"

namespace fieldcast::python {

/// A model that is open for the run contract.
struct Twin {
  std::shared_ptr<const twin::Simulator> model;
};

/// Logs to the Python logger "fieldcast". The caller must hold the GIL.
void log_warning(const std::string& message);

void bind_model(pybind11::module_& module);
void bind_twin(pybind11::module_& module);
void bind_plant(pybind11::module_& module);

}  // namespace fieldcast::python
