#include "app/python/bindings.hpp"
#include "core/error.hpp"
#include "core/version.hpp"

PYBIND11_MODULE(_native, module) {
  using namespace fieldcast;
  module.attr("__version__") = version();
  pybind11::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  pybind11::register_exception<WorkError>(module, "WorkError", PyExc_RuntimeError);
  python::bind_model(module);
  python::bind_twin(module);
  python::bind_plant(module);
}
