#include "app/python/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace fieldcast::python {

namespace py = pybind11;

Json json_of(py::handle value, int depth) {
  if (py::isinstance<py::float_>(value)) {
    const double number = PyFloat_AS_DOUBLE(value.ptr());
    if (!std::isfinite(number))
      throw InputError({}, "The request holds NaN or infinity. Give numbers.");
    return number;
  }
  if (value.is_none()) return nullptr;
  if (py::isinstance<py::bool_>(value)) return value.cast<bool>();
  // The parser has the rule for whole numbers of either sign, and for those beyond 64 bits.
  if (py::isinstance<py::int_>(value))
    return Json::parse(std::string(py::str(py::int_(value.attr("real")))));
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  if (depth > 100) throw InputError({}, "The request is nested over 100 deep, or holds itself.");
  if (py::isinstance<py::dict>(value)) {
    Json::object_t members;
    members.reserve(py::len(value));
    for (const auto& [key, member] : py::reinterpret_borrow<py::dict>(value))
      members.emplace_back(std::string(py::str(key)), json_of(member, depth + 1));
    return members;
  }
  if (py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value)) {
    Json::array_t items;
    items.reserve(py::len(value));
    for (const auto item : value) items.push_back(json_of(item, depth + 1));
    return items;
  }
  for (const char* plain : {"tolist", "__fspath__"})
    if (py::hasattr(value, plain)) return json_of(value.attr(plain)(), depth + 1);
  throw py::type_error(std::string(py::repr(value)) + " is neither a number, a text nor an array");
}

py::object python_of(const Json& json) {
  if (json.is_number_float() && std::isfinite(json.get<double>()))
    return py::float_(json.get<double>());
  if (json.is_number_unsigned()) return py::int_(json.get<std::uint64_t>());
  if (json.is_number_integer()) return py::int_(json.get<std::int64_t>());
  if (json.is_boolean()) return py::bool_(json.get<bool>());
  if (json.is_string())
    return py::bytes(json.get_ref<const std::string&>()).attr("decode")("utf-8", "replace");
  if (json.is_array()) {
    py::list items(json.size());
    for (std::size_t i = 0; i < json.size(); ++i) items[i] = python_of(json[i]);
    return items;
  }
  if (!json.is_object()) return py::none();
  py::dict members;
  for (const auto& [key, member] : json.get_ref<const Json::object_t&>())
    members[python_of(key)] = python_of(member);
  return members;
}

}  // namespace fieldcast::python
