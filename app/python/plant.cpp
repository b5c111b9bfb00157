#include "app/python/bindings.hpp"

#include <pybind11/stl.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "twin/ensemble/ensemble.hpp"
#include "twin/ensemble/members.hpp"
#include "twin/plant/plant.hpp"

namespace fieldcast::python {
namespace {

namespace py = pybind11;

/// A Python object that any thread may copy and let go of.
std::shared_ptr<py::object> shared_object(py::object object) {
  return {new py::object(std::move(object)), [](py::object* held) {
            const py::gil_scoped_acquire lock;
            delete held;
          }};
}

/// A Visit as Python sees it. It is valid only during the callback that received it.
struct LentVisit {
  [[nodiscard]] const twin::Visit& get() const {
    if (visit == nullptr) throw WorkError("a visit lasts only for the call that it was given to.");
    return *visit;
  }
  const twin::Visit* visit;
};

class PythonBehaviour final : public twin::Behaviour {
 public:
  explicit PythonBehaviour(const py::object& factory) {
    const py::gil_scoped_acquire lock;
    const py::object behaviour = factory();
    for (const char* name : {"on_entry", "on_done", "on_exit", "time", "route"})
      if (py::hasattr(behaviour, name)) methods_[name] = shared_object(behaviour.attr(name));
    if (methods_.empty())
      throw InputError(
          {}, "a behaviour needs one of the methods on_entry, on_done, on_exit, time and route.");
  }

  void on_entry(const twin::Visit& visit) override { call<void>("on_entry", visit); }
  void on_done(const twin::Visit& visit) override { call<void>("on_done", visit); }
  void on_exit(const twin::Visit& visit) override { call<void>("on_exit", visit); }
  std::optional<double> time(const twin::Visit& visit) override {
    return call<std::optional<double>>("time", visit);
  }
  std::optional<int> route(const twin::Visit& visit) override {
    return call<std::optional<int>>("route", visit);
  }

 private:
  template <class Answer>
  Answer call(std::string_view name, const twin::Visit& visit) {
    const auto method = methods_.find(name);
    if (method == methods_.end()) return Answer();
    const py::gil_scoped_acquire lock;
    const py::object lent = py::cast(LentVisit{&visit});
    const std::unique_ptr<LentVisit, void (*)(LentVisit*)> take_back(
        lent.cast<LentVisit*>(), [](LentVisit* loan) { loan->visit = nullptr; });
    return (*method->second)(lent).cast<Answer>();
  }

  std::map<std::string_view, std::shared_ptr<py::object>> methods_;
};

Twin plant_from(const std::optional<std::string>& text, const std::string& file,
                const std::string& store, const std::map<std::string, py::object>& factories) {
  twin::Behaviours behaviours;
  for (const auto& [name, factory] : factories)
    behaviours[name] = [held = shared_object(factory)] {
      return std::make_shared<PythonBehaviour>(*held);
    };
  return {std::make_shared<twin::Plant>(
      std::make_shared<twin::Sources>(text ? *text : read_file(file), file, store), behaviours)};
}

/// The means of a model's outputs as a function of its inputs, on the same random numbers each
/// time.
class Objective {
 public:
  Objective(const Twin& twin, std::optional<std::size_t> replications, std::uint64_t seed,
            std::optional<double> horizon, int threads)
      : model_(twin.model),
        options_(twin::ensemble_options(
            *model_, replications ? Json{{"replications", *replications}} : Json::object())),
        scenario_{.horizon = horizon, .seed = seed},
        members_(*model_, scenario_, options_),
        threads_(threads) {
    members_.wants_findings = false;
  }

  py::dict call(const py::kwargs& inputs) {
    auto scenario = scenario_;
    for (const auto& [name, value] : inputs)
      scenario.inputs.push_back(
          {.name = py::str(name), .values = {py::float_(value.cast<py::object>())}});
    const auto& outputs = model_->description().outputs;
    std::vector<double> means(outputs.size());
    {
      const py::gil_scoped_release release;
      const std::lock_guard turn(mutex_);
      members_.restart(scenario);
      members_.grow(options_.replications, threads_);
      for (std::size_t k = 0; k < means.size(); ++k) means[k] = members_.sample(k).mean().first;
    }
    py::dict named;
    for (std::size_t k = 0; k < means.size(); ++k) named[py::str(outputs[k].name)] = means[k];
    return named;
  }

 private:
  std::shared_ptr<const twin::Simulator> model_;
  twin::EnsembleOptions options_;
  twin::Scenario scenario_;
  twin::EnsembleMembers members_;
  int threads_;
  std::mutex mutex_;
};

}  // namespace

void bind_plant(py::module_& module) {
  py::class_<LentVisit>(module, "Visit", "What a behaviour sees when a part is at its object.")
      .def_property_readonly("object", [](const LentVisit& self) { return self.get().object(); })
      .def("__getitem__",
           [](const LentVisit& self, const std::string& name) { return self.get().get(name); })
      .def("__setitem__", [](const LentVisit& self, const std::string& name,
                             double value) { self.get().set(name, value); })
      .def("uniform", [](const LentVisit& self) { return self.get().uniform(); });
  py::class_<Objective>(module, "Objective",
                        "Call it with inputs by name for the outputs' means, or NaN if refused.")
      .def(py::init<const Twin&, std::optional<std::size_t>, std::uint64_t, std::optional<double>,
                    int>(),
           py::arg("model"), py::kw_only(), py::arg("replications") = py::none(),
           py::arg("seed") = 1, py::arg("horizon") = py::none(), py::arg("threads") = 1)
      .def("__call__", &Objective::call);
  module.def("open_plant", plant_from);
  module.def("save_plant", [](const Twin& twin, const std::string& file) {
    const auto* plant = dynamic_cast<const twin::Plant*>(twin.model.get());
    if (plant == nullptr)
      throw InputError({twin.model->description().name}, "is not a plant model.");
    plant->save(file);
  });
}

}  // namespace fieldcast::python
