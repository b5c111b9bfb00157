#include <pybind11/numpy.h>

#include <map>
#include <nlohmann/json.hpp>

#include "app/python/bindings.hpp"
#include "app/python/json.hpp"
#include "app/trainer/trainer.hpp"
#include "core/stopwatch.hpp"
#include "twin/catalogue.hpp"
#include "twin/readings.hpp"
#include "twin/records.hpp"
#include "twin/run.hpp"

namespace fieldcast::python {
namespace {

namespace py = pybind11;

/// Stores records as rows of numbers, with dictionary encoding for the texts.
class RecordColumns final : public twin::Sink {
 public:
  void write(const twin::Record& record) override {
    const auto& binding = record.binding;
    const auto& [mean, sd, low, high, model_sd, mesh_sd] = record.value;
    numbers_.insert(numbers_.end(), {mean, sd, low, high, record.as_of, record.issued,
                                     static_cast<double>(binding.version)});
    for (const auto text :
         {record.name, record.unit, record.mode, binding.model, binding.asset, binding.run,
          binding.scenario, to_string(record.quality), record.reason, record.provenance,
          twin::origin_names[static_cast<int>(record.inputs)]}) {
      auto found = codes_.find(text);
      if (found == codes_.end()) found = codes_.emplace(text, codes_.size()).first;
      texts_.push_back(found->second);
    }
  }

  [[nodiscard]] py::dict take() const {
    py::list words(codes_.size());
    for (const auto& [text, code] : codes_)
      words[code] = py::bytes(text).attr("decode")("utf-8", "replace");
    const py::object dictionary = py::module_::import("numpy").attr("array")(words, "object");
    py::dict columns;
    const auto split = [&](const auto& rows, std::initializer_list<const char*> names,
                           bool is_text) {
      const py::object table =
          py::array(std::ssize(rows), rows.data()).attr("reshape")(-1, names.size()).attr("T");
      int column = 0;
      for (const char* name : names) {
        const py::object values = table[py::int_(column++)];
        columns[name] = is_text ? py::object(dictionary[values]) : values;
      }
    };
    split(numbers_, {"value", "sd", "low", "high", "as_of", "issued", "version"}, false);
    split(texts_,
          {"name", "unit", "mode", "model", "asset", "run", "scenario", "quality", "reason",
           "provenance", "inputs"},
          true);
    return columns;
  }

 private:
  std::vector<double> numbers_;
  std::vector<std::uint32_t> texts_;
  std::map<std::string, std::uint32_t, std::less<>> codes_;
};

/// Services for a run that has let go of the interpreter's lock.
twin::Services python_services(int threads) {
  return {.notify =
              [](const std::string& message) {
                const py::gil_scoped_acquire lock;
                log_warning(message);
              },
          .threads = threads,
          .should_stop =
              [since = Stopwatch()]() mutable {
                if (since.seconds() < 0.05) return false;
                since = {};
                const py::gil_scoped_acquire lock;
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                return false;
              }};
}

template <typename Work>
py::object unlocked(const Work& work) {
  return python_of([&] {
    const py::gil_scoped_release release;
    return work();
  }());
}

py::tuple run_request(const Twin* open, const py::dict& given, bool keep_records, int threads,
                      const std::string& tape, const std::string& retraining,
                      const std::string& program) {
  const auto request = json_of(given);
  RecordColumns records;
  auto services = python_services(threads);
  services.records = keep_records ? &records : nullptr;
  services.tape = tape;
  services.retraining = retraining;
  services.trainer = app::job_trainer(request.value("store", ""), program);
  const auto result = unlocked([&] {
    return open != nullptr ? twin::run(*open->model, request, services)
                           : twin::run(request, services);
  });
  return py::make_tuple(result, keep_records ? records.take() : py::dict());
}

}  // namespace

void bind_twin(py::module_& module) {
  const py::class_<Twin> handle(module, "Twin");
  module.def("open_model", [](const std::string& model, const std::string& store) {
    return Twin{twin::open_model(model, store)};
  });
  module.def("run", run_request);
  module.def("link_to", [](const std::string& file) { return python_of(twin::link_to(file)); });
  module.def("reproduce", [](const py::dict& given, const std::string& model, int threads) {
    const auto record = json_of(given);
    return unlocked([&] { return twin::reproduce(record, python_services(threads), model); });
  });
}

}  // namespace fieldcast::python
