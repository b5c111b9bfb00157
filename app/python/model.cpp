#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "app/python/bindings.hpp"
#include "core/error.hpp"
#include "runtime/artifact.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::python {
namespace {

namespace py = pybind11;
using namespace py::literals;

using Numbers = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// An evaluator that knows where its artifact came from.
struct StoredModel : Evaluator {
  StoredModel(const Artifact& artifact, std::filesystem::path its_store)
      : Evaluator(artifact),
        manifest(artifact.manifest),
        file(std::filesystem::absolute(artifact.file)),
        store(std::move(its_store)) {}

  [[nodiscard]] std::optional<Staleness> judge() const { return staleness(manifest, file, store); }

  Manifest manifest;
  std::filesystem::path file;
  std::filesystem::path store;
};

/// Shared with its predictions. Calls on one point keep the interpreter's lock, which guards it.
using OpenModel = std::shared_ptr<StoredModel>;

struct Prediction {
  Prediction(OpenModel from, std::size_t points, bool is_batch)
      : model(std::move(from)),
        is_batch(is_batch),
        estimates(points * model->model().outputs().size()),
        verdicts(points) {}

  OpenModel model;
  bool is_batch;
  std::vector<Estimate> estimates;
  std::vector<Verdict> verdicts;
};

/// A view, which keeps the prediction alive.
template <double Estimate::*part>
py::array part_of(py::handle self) {
  auto& prediction = self.cast<Prediction&>();
  const std::size_t outputs = prediction.model->model().outputs().size();
  const double* first = prediction.estimates.empty() ? nullptr : &(prediction.estimates[0].*part);
  if (!prediction.is_batch) return py::array_t<double>({outputs}, {sizeof(Estimate)}, first, self);
  return py::array_t<double>({prediction.verdicts.size(), outputs},
                             {outputs * sizeof(Estimate), sizeof(Estimate)}, first, self);
}

py::object statuses_of(const Prediction& prediction) {
  if (!prediction.is_batch) return py::cast(to_string(prediction.verdicts[0].status));
  py::array_t<std::uint8_t> codes(std::ssize(prediction.verdicts));
  auto* code = codes.mutable_data();
  for (const auto& verdict : prediction.verdicts) *code++ = static_cast<int>(verdict.status);
  const auto words = py::make_tuple(to_string(Status::ok), to_string(Status::uncertain),
                                    to_string(Status::refused));
  return py::module_::import("numpy").attr("array")(words)[codes];
}

py::object reasons_of(const Prediction& prediction) {
  py::list reasons;
  for (const auto& verdict : prediction.verdicts)
    reasons.append(prediction.model->model().reason(verdict));
  return prediction.is_batch ? py::object(reasons) : py::object(reasons[0]);
}

/// An array in the order of the inputs, from one or from columns by name.
Numbers points_of(const Stepper& model, const py::object& given, int most_dimensions) {
  auto points = given;
  if (!py::isinstance<py::array>(given) && py::hasattr(given, "keys")) {
    py::list columns;
    for (const auto& input : model.inputs()) {
      if (!given.contains(input.name))
        throw InputError({.key = input.name}, "has no value. Give one for every input.");
      columns.append(given[py::str(input.name)]);
    }
    const auto numpy = py::module_::import("numpy");
    points = numpy.attr("stack")(numpy.attr("broadcast_arrays")(*columns), -1);
  }
  Numbers numbers(points);
  if (numbers.ndim() < 1 || numbers.ndim() > most_dimensions ||
      numbers.shape(numbers.ndim() - 1) != std::ssize(model.inputs()))
    throw InputError({}, "The inputs have the shape {}. Give {} values for each point.",
                     std::string(py::str(numbers.attr("shape"))), model.inputs().size());
  return numbers;
}

std::span<const double> span_of(const Numbers& numbers) {
  return {numbers.data(), static_cast<std::size_t>(numbers.size())};
}

Prediction predict_points(const OpenModel& model, const py::object& inputs, double after,
                          int threads) {
  const auto points = points_of(model->model(), inputs, 2);
  const bool is_batch = points.ndim() == 2;
  Prediction result(model, is_batch ? points.shape(0) : 1, is_batch);
  const auto values = span_of(points);
  if (is_batch) {
    const py::gil_scoped_release release;
    model->predict(values, result.estimates, result.verdicts, after, threads);
  } else {
    result.verdicts[0] = model->predict(values, result.estimates, after);
  }
  return result;
}

void check_state(const Stepper& model, const py::array& state) {
  if (state.ndim() != 1 || state.size() != std::ssize(model.initial_state()))
    throw InputError({.key = "state"}, "needs {} values. Start from Model.initial_state().",
                     model.initial_state().size());
}

std::string_view step_state(StoredModel& model, py::array_t<double, py::array::c_style> state,
                            const py::object& inputs, double seconds) {
  check_state(model.model(), state);
  check_step_length(seconds);
  const auto point = points_of(model.model(), inputs, 1);
  const std::span values(state.mutable_data(), state.size());
  return to_string(model.stepper().step(values, span_of(point), seconds).status);
}

Prediction read_state(const OpenModel& model, const Numbers& state, const py::object& inputs) {
  check_state(model->model(), state);
  const auto point = points_of(model->model(), inputs, 1);
  Prediction result(model, 1, false);
  result.verdicts[0] = model->stepper().read(span_of(state), span_of(point), result.estimates);
  return result;
}

}  // namespace

void log_warning(const std::string& message) {
  py::module_::import("logging").attr("getLogger")("fieldcast").attr("warning")("%s", message);
}

void bind_model(py::module_& module) {
  py::class_<Input>(module, "Input")
      .def_readonly("name", &Input::name)
      .def_readonly("unit", &Input::unit)
      .def_readonly("low", &Input::low)
      .def_readonly("high", &Input::high)
      .def_readonly("nominal", &Input::nominal);
  py::class_<Output>(module, "Output")
      .def_readonly("name", &Output::name)
      .def_readonly("unit", &Output::unit);

  py::class_<Prediction>(module, "Prediction")
      .def_property_readonly("mean", part_of<&Estimate::mean>)
      .def_property_readonly("sd", part_of<&Estimate::sd>)
      .def_property_readonly("low", part_of<&Estimate::low>)
      .def_property_readonly("high", part_of<&Estimate::high>)
      .def_property_readonly("parts",
                             [](py::handle self) {
                               return py::dict("model"_a = part_of<&Estimate::model>(self),
                                               "mesh"_a = part_of<&Estimate::mesh>(self));
                             })
      .def_property_readonly("status", statuses_of)
      .def_property_readonly("reason", reasons_of);

  py::class_<Staleness>(module, "Staleness")
      .def_readonly("built_on", &Staleness::built_on)
      .def_readonly("current", &Staleness::current)
      .def_readonly("rebuild", &Staleness::rebuild);

  py::class_<StoredModel, OpenModel>(module, "Model")
      .def(py::init([](const std::filesystem::path& artifact,
                       const std::optional<std::filesystem::path>& store) {
             const auto folder = store && !store->empty() ? absolute(*store) : "";
             auto model = std::make_shared<StoredModel>(
                 load_artifact(resolve_artifact(artifact, folder)), folder);
             if (const auto stale = model->judge())
               log_warning("warning: the artifact is " + stale->message());
             return model;
           }),
           "artifact"_a, "store"_a = py::none())
      .def_property_readonly("stale",
                             [](const StoredModel& self) { return self.judge().has_value(); })
      .def_property_readonly("staleness", &StoredModel::judge)
      .def_property_readonly("inputs",
                             [](const StoredModel& self) { return self.model().inputs(); })
      .def_property_readonly("outputs",
                             [](const StoredModel& self) { return self.model().outputs(); })
      .def("initial_state",
           [](const StoredModel& self) {
             const auto state = self.model().initial_state();
             return py::array_t<double>(std::ssize(state), state.data());
           })
      .def("predict", predict_points, "inputs"_a, "after"_a = 0.0, "threads"_a = 0)
      .def("step", step_state, "state"_a.noconvert(), "inputs"_a, "seconds"_a)
      .def("read", read_state, "state"_a, "inputs"_a);
}

}  // namespace fieldcast::python
