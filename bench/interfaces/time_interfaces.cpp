// time-interfaces predict ARTIFACT FMU_FOLDER, or time-interfaces state MODEL SECONDS: prints lines
// of a name and its nanoseconds. run.py calls it.

#include <dlfcn.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/files.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "runtime/artifact.hpp"
#include "runtime/c/fieldcast.h"
#include "runtime/fmu/layout.hpp"
#include "twin/catalogue.hpp"
#include "twin/modes/scenario.hpp"

namespace {

using namespace fieldcast;

template <typename Work>
void report(const char* name, std::size_t calls, int rounds, const Work& work) {
  double best = HUGE_VAL;
  for (int round = 0; round < rounds; ++round) {
    const Stopwatch stopwatch;
    for (std::size_t i = 0; i < calls; ++i) work(i);
    best = std::min(best, stopwatch.seconds());
  }
  fmt::print("{} {}\n", name, 1e9 * best / static_cast<double>(calls));
}

constexpr std::size_t few = 20'000;
constexpr std::size_t million = 1'000'000;

/// A cycle of an importer: set the inputs, step, and get the four figures of an output.
void time_fmu(const std::filesystem::path& folder, std::span<const double> points,
              std::size_t width) {
  const auto binary = std::filesystem::directory_iterator(folder / "binaries/linux64")->path();
  void* library = dlopen(binary.c_str(), RTLD_NOW);
  const auto function = [&]<typename Type>(const char* name, Type*& pointer) {
    pointer = reinterpret_cast<Type*>(dlsym(library, name));
  };
  void* (*instantiate)(const char*, int, const char*, const char*, const void*, int, int) = nullptr;
  int (*set)(void*, const unsigned*, std::size_t, const double*) = nullptr;
  int (*get)(void*, const unsigned*, std::size_t, double*) = nullptr;
  int (*step)(void*, double, double, int) = nullptr;
  function("fmi2Instantiate", instantiate);
  function("fmi2SetReal", set);
  function("fmi2GetReal", get);
  function("fmi2DoStep", step);

  const auto resources = folder / "resources";
  const std::string token = Json::parse(read_file(resources / fmu::facts_file))["token"];
  const std::array<void*, 5> no_callbacks{};
  void* instance = instantiate("bench", 1, token.c_str(), resources.c_str(), &no_callbacks, 0, 0);
  std::vector<unsigned> references(width + 4);
  std::iota(references.begin(), references.end(), unsigned{fmu::first_input});
  std::array<double, 4> figures{};
  const auto cycle = [&](std::size_t i) {
    set(instance, references.data(), width, &points[i * width]);
    step(instance, static_cast<double>(i), 1, 1);
    get(instance, &references[width], 4, figures.data());
  };
  report("fmu_one", few, 7, cycle);
  report("fmu_million", million, 1, cycle);
}

void time_predictions(const char* file, const char* fmu_folder) {
  Predictor predictor(load_artifact(file));
  auto* model = fieldcast_open(file, nullptr);
  const auto width = predictor.inputs().size(), outputs = predictor.outputs().size();
  RandomStream random(1, "points");
  std::vector<double> points;
  for (std::size_t i = 0; i < million; ++i)
    for (const auto& input : predictor.inputs()) points.push_back(input.at(random.uniform()));
  std::vector<Estimate> estimates(million * outputs);
  std::vector<Verdict> verdicts(million);
  std::vector<fieldcast_estimate> c_estimates(million * outputs);
  std::vector<fieldcast_status> statuses(million);

  report("cpp_one", few, 7, [&](std::size_t i) {
    predictor.predict({&points[i * width], width}, {estimates.data(), outputs});
  });
  report("c_one", few, 7,
         [&](std::size_t i) { fieldcast_predict(model, &points[i * width], c_estimates.data()); });
  report("cpp_million", 1, 3,
         [&](std::size_t) { predictor.predict(points, estimates, verdicts, 1); });
  report("c_million", 1, 3, [&](std::size_t) {
    fieldcast_predict_many(model, million, points.data(), c_estimates.data(), statuses.data(), 1);
  });
  fieldcast_close(model);
  time_fmu(fmu_folder, points, width);
}

/// Whatever setting a state leaves to be done is paid by the step after it, so that is timed too.
void time_state(const char* reference, double length) {
  const auto simulator = twin::open_model(reference);
  const twin::Timetable timetable(simulator->description(), {});
  timetable.start(*simulator);
  const auto advance = [&](std::size_t) {
    simulator->advance(simulator->instant() + length, timetable.values());
  };
  advance(0);
  const auto state = simulator->state();
  const auto steps_before = simulator->steps();
  report("advance", 2000, 3, advance);
  fmt::print("steps_each {}\n", static_cast<double>(simulator->steps() - steps_before) / 6000);
  report("set_state", 2000, 3, [&](std::size_t) { simulator->set_state(state); });
  report("set_and_advance", 2000, 3, [&](std::size_t i) {
    simulator->set_state(state);
    advance(i);
  });
  const twin::State measured{state.instant, state.mode, state.values};
  report("set_values", 2000, 3, [&](std::size_t) { simulator->set_state(measured); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("Run bench/interfaces/run.py instead.");
    if (std::string_view(argv[1]) == "predict")
      time_predictions(argv[2], argv[3]);
    else
      time_state(argv[2], std::stod(argv[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
