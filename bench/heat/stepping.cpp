// Sets the reduced oven beside the full model, at inputs and histories that it has not seen. The
// full runs are examples/oven.toml and examples/oven-holding.toml, with their own formulas of time.
//
//   bench_stepping accuracy|speed ARTIFACT [REFINEMENT]
//   bench_stepping fields ARTIFACT      For the surrogate of examples/oven-fields.toml instead.
//
// Run it in the checkout's root. REFINEMENT is the bar's, as the artifact was built with.

#include <fmt/format.h>
#include <mpi.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <utility>

#include "core/files.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "fem/models.hpp"
#include "fem/session.hpp"
#include "runtime/artifact.hpp"
#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"
#include "runtime/store.hpp"

namespace {

using namespace fieldcast;

constexpr int frames = 50;
constexpr std::size_t speed_input = 7;

Study oven_study(const std::string& name, double refinement, bool with_frames) {
  const auto file = std::filesystem::absolute("examples/" + name + ".toml");
  auto text = read_file(file);
  const auto insert = [&](std::string_view before, const std::string& addition) {
    text.insert(text.find(before), addition);
  };
  if (text.find("parameters") == std::string::npos)
    insert("order =", "parameters = { length = 1 }\n");
  insert("length = 1 }", fmt::format("refinement = {}, ", refinement));
  if (with_frames) insert("order =", fmt::format("frames = {}\nkeep_frames = true\n", frames));
  return Study(Section::parse(text, file));
}

std::vector<double> random_point(const Study& study, RandomStream& random) {
  std::vector<double> point;
  point.reserve(study.inputs.size());
  for (const auto& input : study.inputs) point.push_back(input.at(random.uniform()));
  return point;
}

/// Errors at nodes, beside the spreads that were stated for them.
struct Tally {
  void add(double error, double sd) {
    largest = std::max(largest, std::abs(error));
    squares += error * error;
    variances += sd * sd;
    inside += std::abs(error) < 1.96 * sd ? 1 : 0;
    ++count;
  }
  [[nodiscard]] std::string text() const {
    return fmt::format("within {:.2f} K, rms {:.2f} K; its sd is {:.1f} of that and covers {:.0f}%",
                       largest, std::sqrt(squares / count), std::sqrt(variances / squares),
                       100 * inside / count);
  }

  double largest = 0, squares = 0, variances = 0, inside = 0, count = 0;
};

/// One passage, as the reduced model is driven through it.
struct Passage {
  double duration, exit_time;
  std::vector<double> changes;  ///< The times at which the inputs change.
  std::function<std::vector<double>(double from, double to)> inputs;
};

void compare(const Artifact& artifact, const std::string& name, const Result& full,
             double exit_core, const Passage& passage) {
  const auto stepper = make_stepper(artifact);
  const auto reader = make_field_reader(artifact);
  std::vector<double> state(stepper->initial_state().begin(), stepper->initial_state().end());
  std::vector<double> field(reader->size_of(0)), sd(field), inputs;
  std::vector<Estimate> estimates(stepper->outputs().size());
  auto stops = passage.changes;
  stops.push_back(passage.exit_time);
  for (int frame = 1; frame <= frames; ++frame) stops.push_back(passage.duration * frame / frames);
  std::ranges::sort(stops);

  double time = 0, core_error = 0;
  Tally tally;
  int frame = 0;
  for (const double stop : stops) {
    if (stop > time) inputs = passage.inputs(time, stop);
    if (const auto verdict = stepper->step(state, inputs, stop - std::exchange(time, stop));
        verdict.status == Status::refused)
      throw WorkError("{}", stepper->reason(verdict));
    stepper->read(state, inputs, estimates);
    if (stop == passage.exit_time) core_error = estimates[0].mean - exit_core;
    if (stop != passage.duration * (frame + 1) / frames) continue;
    reader->read_field(0, state, inputs, field, sd);
    for (std::size_t node = 0; node < field.size(); ++node)
      tally.add(field[node] - full.fields[2].values[node * frames + frame], sd[node]);
    ++frame;
  }
  fmt::print("{:<20} exit core {:+.2f} K (sd {:.2f}); field {}\n", name, core_error,
             estimates[0].sd, tally.text());
}

void check_fields(const Artifact& artifact) {
  const Study study(std::filesystem::absolute("examples/oven-fields.toml"));
  const auto model = fem::make_heat_model(study, MPI_COMM_SELF);
  const auto reader = make_field_reader(artifact);
  RandomStream random(7, "bench");
  std::vector<Tally> tallies(reader->fields().size());
  for (int done = 0; done < 30;) {
    const std::array request{Request{.inputs = random_point(study, random), .keep_fields = true}};
    const auto full = model->run(request)[0];
    for (std::size_t i = 1; full.ok() && i < tallies.size(); ++i) {
      std::vector<double> mean(reader->size_of(i)), sd(mean);
      if (reader->read_field(i, {}, request[0].inputs, mean, sd).status == Status::refused) break;
      for (std::size_t at = 0; at < mean.size(); ++at)
        tallies[i].add(mean[at] - full.fields[i].values[at], sd[at]);
      done += i == 1 ? 1 : 0;
    }
  }
  for (std::size_t i = 1; i < tallies.size(); ++i)
    fmt::print("{} is {}\n  It states {}\n", reader->fields()[i].name, tallies[i].text(),
               artifact.manifest.json()["fields"][i].dump());
}

void check_accuracy(const Artifact& artifact, double refinement) {
  RandomStream random(7, "bench");
  const auto run = [&](const Study& study, const std::vector<double>& point) {
    const std::array request{
        Request{.inputs = point, .fidelity = {.time = 1}, .keep_fields = true}};
    return fem::make_heat_model(study, MPI_COMM_SELF)->run(request)[0];
  };
  const auto oven = oven_study("oven", refinement, true);
  for (int done = 0; done < 4;) {
    const auto point = random_point(oven, random);
    const auto full = run(oven, point);
    if (!full.ok()) continue;  // The steel melts.
    compare(artifact, fmt::format("passage {}", ++done), full, full.outputs[0],
            {21 / point[speed_input], 20.5 / point[speed_input], {}, [&](double, double) {
               return std::vector(point);
             }});
  }

  const auto holding = oven_study("oven-holding", refinement, true);
  for (const auto& point : {std::vector{300.0, 0.2}, {110.0, 0.28}, {560.0, 0.1}}) {
    const double stoppage = point[0], share = point[1];
    const auto travel = [&](double t) {
      const double swings = std::rint(stoppage / 80) * (t - 375) / stoppage;
      return t < 375              ? 0.04 * t
             : t < 375 + stoppage ? 15 + 0.5 * std::sin(2 * std::numbers::pi * swings)
                                  : 0.04 * (t - stoppage);
    };
    Passage passage{525 + stoppage, 512.5 + stoppage, {}, [&](double from, double to) {
                      auto inputs = nominal_values(oven.inputs);
                      for (std::size_t i = 2; i < speed_input; ++i)
                        inputs[i] *= from >= 375 && to <= 375 + stoppage ? share : 1;
                      inputs[speed_input] = (travel(to) - travel(from)) / (to - from);
                      return inputs;
                    }};
    for (int second = 0; second <= stoppage; ++second) passage.changes.push_back(375 + second);
    const auto full = run(holding, point);
    compare(artifact, fmt::format("hold {:g} s at {:g}", stoppage, share), full, full.outputs.at(2),
            passage);
  }
}

/// Each passage is at new inputs, so each model pays for taking them up.
void check_speed(const Artifact& artifact, double refinement) {
  const auto study = oven_study("oven", refinement, false);
  const auto model = fem::make_heat_model(study, MPI_COMM_SELF);
  const auto stepper = make_stepper(artifact);
  auto point = nominal_values(study.inputs);
  const auto least_seconds = [&](int repeats, const std::function<void()>& passage) {
    double least = 1e9;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      point[0] = 0.1 + 1e-6 * (repeat + 1);
      const Stopwatch stopwatch;
      passage();
      least = std::min(least, stopwatch.seconds());
    }
    return least;
  };
  Result result;
  const double full =
      least_seconds(refinement > 2 ? 1 : 3, [&] { result = model->solve({point}); });
  fmt::print("full model, {} nodes: {:.3f} s, exit core {:.2f} C\n", result.unknowns, full,
             result.outputs[0]);

  std::vector<double> state, every_second;
  std::vector<Estimate> estimates(stepper->outputs().size());
  for (int second = 1; second <= 525; ++second) every_second.push_back(second);
  for (const auto& times :
       {std::vector<double>{110, 210, 310, 410, 510, 512.5, 525.0}, every_second}) {
    const double reduced = least_seconds(30, [&] {
      state.assign(stepper->initial_state().begin(), stepper->initial_state().end());
      double now = 0;
      for (const double time : times) {
        stepper->step(state, point, time - std::exchange(now, time));
        stepper->read(state, point, estimates);
      }
    });
    fmt::print("reduced, read {} times: {:.3f} ms, {:.0f}x\n", times.size(), 1e3 * reduced,
               full / reduced);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::print(stderr, "usage: bench_stepping accuracy|speed|fields ARTIFACT [REFINEMENT]\n");
    return 2;
  }
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const fem::Session session(MPI_COMM_WORLD);
    const std::string_view mode = argv[1];
    const auto artifact = load_artifact(resolve_artifact(argv[2]));
    if (mode == "fields")
      check_fields(artifact);
    else
      (mode == "speed" ? check_speed : check_accuracy)(artifact, argc > 3 ? std::stod(argv[3]) : 1);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
