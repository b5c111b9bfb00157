// Times the simulators, in CPU seconds, for compare.py. Each case prints one line of numbers.
//   time-simulators run MODEL HORIZON REPEATS [RTOL ATOL [METHOD]]
//                                                           seconds for each run, steps, outputs
//   time-simulators coroutines CUSTOMERS                    seconds, mean time in system
//   time-simulators calendar PENDING EVENTS                 seconds for each event
#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "twin/catalogue.hpp"
#include "twin/definition/stream.hpp"
#include "twin/events/queue.hpp"

namespace {

using namespace fieldcast;
using namespace fieldcast::twin;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Stream stream_for(std::string_view purpose) {
  Stream stream;
  stream.start({}, purpose);
  return stream;
}

void time_runs(const std::string& file, double horizon, int repeats, const Solver& solver) {
  const auto model = open_model(file);
  const auto inputs = nominal_values(model->description().inputs);
  std::vector<Estimate> estimates(model->description().outputs.size());
  const double start = cpu_seconds();
  for (int member = 0; member < repeats; ++member) {
    model->start(inputs, {.member = static_cast<std::uint64_t>(member)}, solver);
    model->advance(horizon, inputs);
    model->read(inputs, estimates);
  }
  fmt::print("{} {}", (cpu_seconds() - start) / repeats, model->steps());
  for (const auto& estimate : estimates) fmt::print(" {}", estimate.mean);
  fmt::print("\n");
}

Process produce(Simulation& simulation, Queue<double>& queue, int customers) {
  auto gaps = stream_for("gaps");
  for (int i = 0; i < customers; ++i) {
    co_await delay(-std::log(gaps.uniform()) / 0.9);
    co_await queue.put(simulation.now());
  }
}

Process serve(Simulation& simulation, Queue<double>& queue, double& total) {
  auto services = stream_for("services");
  for (;;) {
    const auto arrived = co_await queue.get();
    co_await delay(-std::log(services.uniform()));
    total += simulation.now() - *arrived;
  }
}

void time_coroutines(int customers) {
  Simulation simulation;
  Queue<double> queue("queue");
  double total = 0;
  const double start = cpu_seconds();
  simulation.spawn("producer", produce(simulation, queue, customers));
  simulation.spawn("server", serve(simulation, queue, total), Simulation::Role::server);
  simulation.run();
  fmt::print("{} {}\n", cpu_seconds() - start, total / customers);
}

/// Each event schedules itself again, so that the number pending stays the same.
void time_calendar(int pending, int events) {
  struct Holder {
    void hold() { engine->schedule(*timer, -std::log(stream->uniform())); }
    Engine* engine;
    Stream* stream;
    Timer* timer;
  };
  Engine engine;
  auto stream = stream_for("holds");
  std::vector<Holder> holders(pending, {&engine, &stream, nullptr});
  for (auto& holder : holders) {
    holder.timer = &engine.add_timer<&Holder::hold>(holder, "", "");
    holder.hold();
  }
  for (int i = 0; i < pending; ++i) engine.step();
  const double start = cpu_seconds();
  for (int i = 0; i < events; ++i) engine.step();
  fmt::print("{}\n", (cpu_seconds() - start) / events);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.at(0) == "coroutines")
    time_coroutines(std::stoi(words.at(1)));
  else if (words[0] == "calendar")
    time_calendar(std::stoi(words.at(1)), std::stoi(words.at(2)));
  else
    time_runs(words.at(1), std::stod(words.at(2)), std::stoi(words.at(3)),
              words.size() > 4 ? Solver{words.size() > 6 ? words[6] : "", 0, std::stod(words[4]),
                                        std::stod(words.at(5))}
                               : Solver{});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
