// What a twin reads.

#include <nlohmann/json.hpp>

#include "core/json_text.hpp"
#include "tests/fuzz/fuzzer.hpp"
#include "twin/catalogue.hpp"
#include "twin/events/log.hpp"
#include "twin/readings.hpp"
#include "twin/request.hpp"

namespace fieldcast::test {
namespace {

const std::string framed_plant = R"~({"horizon": 100, "warm_up": 10, "time_unit": "min",
  "parameters": {"rate": 2, "slow": "1 / rate"}, "variables": {"count": 0},
  "classes": {"Cell": {"class": "Frame", "entry": "Q", "exit": "M", "links": [["Q", "M"]],
    "objects": {"Q": {"class": "Buffer", "capacity": 3},
                "M": {"class": "Machine", "time": "uniform(slow, 2 * slow)"}}}},
  "objects": {"In": {"class": "Source", "interval": "exponential(1)"},
    "A": {"class": "Cell"}, "B": {"like": "A", "objects": {"Q": {"capacity": 5}}},
    "Belt": {"class": "Conveyor", "length": 4, "speed": 1, "pitch": 1}, "Out": {"class": "Sink"}},
  "links": [["In", "A", "Belt", "B", "Out"]], "outputs": {"waiting": "A.Q.count"}})~";

/// Goes no further than the start, as a damaged model may rightly run for ever.
std::unique_ptr<twin::Simulator> started_model(const std::filesystem::path& file) {
  auto model = twin::open_model(file, file.parent_path());
  model->start(nominal_values(model->description().inputs), {}, {});
  return model;
}

TEST(Fuzzed, Equations) {
  fuzz_file("model.toml",
            example_texts(
                {"battery-cell.toml", "bearing.toml", "pot.toml", "printer.toml", "vessel.toml"}),
            started_model);
}

TEST(Fuzzed, Plant) {
  auto samples = example_texts({"three-machines.json"});
  samples.push_back(framed_plant);
  fuzz_file("plant.json", samples, started_model);
}

TEST(Fuzzed, SavedState) {
  const Scratch scratch;
  for (const auto& file :
       {scratch.write("plant.json", framed_plant), source_path("examples/printer.toml")}) {
    const auto model = started_model(file);
    const auto& description = model->description();
    const auto fresh = model->state();
    model->advance(20, nominal_values(description.inputs));
    auto saved = twin::as_json(model->state(), description);
    if (saved["detail"].is_string())
      saved["detail"] = Json::parse(saved["detail"].get<std::string>());
    fuzz_text({saved.dump(1)}, [&](const std::string& text) {
      model->set_state(twin::changed_state(fresh, parse_json(text, "state.json"), description));
      static_cast<void>(model->state());
    });
  }
}

TEST(Fuzzed, Request) {
  const Scratch scratch;
  const auto model = twin::open_model(scratch.write("plant.json", framed_plant));
  fuzz_text({R"({"horizon": 50, "seed": 3, "solver": {"method": "ticks", "step": 0.5},
                 "state": {"instant": "2027-01-31T08:15:00+01:00", "values": {"count": 1}},
                 "inputs": [{"name": "rate", "origin": "measured", "instants": [0, 5], "values": [1, 2]}],
                 "what_if": [{"name": "fast", "inputs": [{"name": "rate", "values": [4]}]}]})",
             R"({"mode": "predict", "every": 1, "pace": 2, "ahead": 3, "overrun": "shorten",
                 "widths": {"waiting": 1}, "inputs": [{"name": "rate", "values": [2]}]})"},
            [&](const std::string& text) {
              const auto request = read_request(parse_json(text, "request"), model->description());
              static_cast<void>(twin::Timetable(model->description(), request.scenario));
              static_cast<void>(as_json(request).dump());
            });
}

TEST(Fuzzed, Readings) {
  const auto read_all = [](const std::filesystem::path& file) {
    const auto source = twin::open_source(twin::link_to(file), {"speed", "power"}, 1, {});
    for (twin::Reading reading; source->next(reading);) EXPECT_EQ(reading.values.size(), 2);
  };
  fuzz_file("readings.csv",
            {"t,speed,power\n0,1,2\n1,,3\n",
             "time;speed\n2027-01-31 08:15;1,5\n2027-01-31T08:15:30.5+01:00;2\n"},
            read_all);
  fuzz_file("readings.jsonl",
            {"{\"t\": 0, \"speed\": 1}\n{\"t\": \"2027-01-31T08:15:00Z\", \"power\": 2}\n"},
            read_all);
}

TEST(Fuzzed, EventLog) {
  fuzz_file("events.csv", {"time,object,event\n1.5,In,create\n2,M,done\n"},
            [](const auto& file) { static_cast<void>(twin::read_event_log(file)); });
}

}  // namespace
}  // namespace fieldcast::test
