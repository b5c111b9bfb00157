
#include "app/cli/command.hpp"
#include "core/table.hpp"
#include "twin/catalogue.hpp"
#include "twin/ensemble/checks.hpp"
#include "twin/plant/plant.hpp"

// The two commands that look into one run of a model file.
namespace fieldcast::cli {
namespace {

struct OneRun {
  std::vector<Option> options() {
    return {{"MODEL", &model, "A twin model file", true},
            set_option(assignments),
            {"--horizon", &horizon, "How long to simulate (default: the model's own)"},
            {"--seed", &seed, "Seeds every random stream (default: 1)"},
            {"--method", &method, "The solver's method"},
            {"--step", &step, "Its time step"},
            store_option(store)};
  }

  [[nodiscard]] twin::Scenario scenario(const twin::Description& description) const {
    if (seed < 0) throw InputError({.key = "--seed"}, "is {}. Give zero or more.", seed);
    twin::Scenario scenario{.horizon = horizon,
                            .seed = static_cast<std::uint64_t>(seed),
                            .solver = {method, step.value_or(0)}};
    const auto names = names_of(description.inputs);
    const auto values = assigned_values(assignments, names);
    for (std::size_t i = 0; i < names.size(); ++i)
      if (values[i]) scenario.inputs.push_back({.name = names[i], .values = {*values[i]}});
    return scenario;
  }

  std::string model;
  std::vector<std::string> assignments;
  std::optional<double> horizon;
  int seed = 1;
  std::string method;
  std::optional<double> step;
  std::filesystem::path store;
};

class CheckModel final : public Command {
 public:
  Usage usage() override {
    auto options = run_.options();
    options.insert(
        options.end(),
        {{"--tolerance", &tolerance_, "The relative change that passes (default: 0.001)"},
         {"--conserved", &checks_.conserved, "An output that should stay as it begins", false,
          true},
         {"--replications", &replications_, "Replications of a stochastic model (default: 200)"},
         json_option(json_)});
    return {"check", "Check whether a twin model's results depend on its time step or solver",
            options};
  }

  Exit run() override {
    checks_.tolerance = tolerance_.value_or(checks_.tolerance);
    if (!(checks_.tolerance > 0)) throw InputError({.key = "--tolerance"}, "must be above zero.");
    if (replications_ < 2) throw InputError({.key = "--replications"}, "must be 2 or more.");
    checks_.replications = replications_;
    const auto model = twin::open_model(run_.model, run_.store);
    const auto checks = twin::run_checks(*model, run_.scenario(model->description()), checks_);
    if (checks.empty())
      throw InputError({run_.model},
                       "has no step or tolerance to vary. Name a --conserved output.");

    const bool passed = std::ranges::all_of(checks, &twin::Check::passed);
    Json result{{"passed", passed}};
    for (const auto& check : checks) {
      result["checks"].push_back({{"kind", check.kind},
                                  {"how", check.how},
                                  {"output", check.output},
                                  {"value", check.value},
                                  {"other", check.other},
                                  {"allowed", check.allowed},
                                  {"passed", check.passed()}});
      if (!json_)
        fmt::print("{:6} {:8} {} = {:.7g} moves by {:.2g} ({}; {:.2g} allowed)\n",
                   check.passed() ? "ok" : "FAILED", check.kind, check.output, check.value,
                   check.other - check.value, check.how, check.allowed);
    }
    if (json_) print_json(result);
    return passed ? Exit::done : Exit::failed;
  }

 private:
  OneRun run_;
  twin::CheckOptions checks_;
  std::optional<double> tolerance_;
  int replications_ = 200;
};

class TracePlant final : public Command {
 public:
  Usage usage() override {
    return {"trace", "Print the event log of one run of a plant model as CSV", run_.options()};
  }

  Exit run() override {
    if (!same_but_for_case(std::filesystem::path(run_.model).extension().string(), ".json"))
      throw InputError({run_.model},
                       "is not a plant model, which is a .json file, so it has no events to trace. "
                       "For its course through time, use `simulate` with --every and --records.");
    const auto plant = twin::open_plant(run_.model, run_.store);
    const auto scenario = run_.scenario(plant->description());
    twin::EventLog log;
    plant->record(&log);
    twin::Timetable timetable(plant->description(), scenario);
    const auto print = [&] { fmt::print("{}", twin::event_table(log)); };
    twin::Quality quality;
    try {
      timetable.start(*plant);
      quality = timetable.advance(*plant, end_of(plant->description(), scenario));
    } catch (const WorkError&) {
      print();  // What led to a deadlock is most of all worth seeing.
      throw;
    }
    print();
    if (quality.status != Status::refused) return Exit::done;
    note("refused: " + quality.reason);
    return Exit::refused;
  }

 private:
  OneRun run_;
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<CheckModel>(); }
std::unique_ptr<Command> make_trace() { return std::make_unique<TracePlant>(); }

}  // namespace fieldcast::cli
