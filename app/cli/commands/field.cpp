#include <algorithm>
#include <cmath>

#include "app/cli/command.hpp"
#include "app/cli/request_options.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/fields.hpp"
#include "runtime/store.hpp"
#include "twin/catalogue.hpp"
#include "twin/links/run_links.hpp"
#include "twin/request.hpp"

namespace fieldcast::cli {
namespace {

/// An artifact's fields at one instant, each followed by its standard deviation.
struct Snapshot {
  explicit Snapshot(FieldReader& source) : reader(source), grid(source.grid()) {}

  Verdict take(std::span<const double> state, std::span<const double> inputs) {
    Verdict worst;
    fields.clear();
    for (std::size_t i = 0; i < reader.fields().size(); ++i) {
      const auto& [name, components] = reader.fields()[i];
      Field mean{name, static_cast<int>(components), std::vector<double>(reader.size_of(i))};
      Field sd{name + "_sd", mean.components, mean.values};
      const auto verdict = reader.read_field(i, state, inputs, mean.values, sd.values);
      if (verdict.status > worst.status) worst = verdict;
      if (name == "position" && components == 3)
        grid.points = std::move(mean.values);
      else
        fields.insert(fields.end(), {mean, sd});
    }
    return worst;
  }

  void add_header(TableWriter& table, bool timed) const {
    if (timed) table.text("time");
    table.text("node").text("x").text("y").text("z");
    for (const auto& field : fields)
      for (int c = 1; c <= field.components; ++c)
        table.text(field.components > 1 ? fmt::format("{}_{}", field.name, c) : field.name);
    table.end_row();
  }

  void add_rows(TableWriter& table, std::optional<double> time) const {
    for (std::size_t node = 0; node < grid.points.size() / 3; ++node) {
      if (time) table.number(*time);
      table.text(std::to_string(node));
      for (int c = 0; c < 3; ++c) table.number(grid.points[3 * node + c]);
      for (const auto& field : fields)
        for (int c = 0; c < field.components; ++c)
          table.number(field.values[node * field.components + c]);
      table.end_row();
    }
  }

  FieldReader& reader;
  Grid grid;
  std::vector<Field> fields;
};

/// The instants at which to write the fields.
std::vector<double> frame_instants(const twin::Description& model, const twin::RunRequest& request,
                                   double start) {
  constexpr int most_frames = 9999;
  if (model.is_steady) {
    if (request.scenario.horizon || request.every > 0)
      throw InputError({model.name},
                       "does not step through time. Leave out --horizon and --every.");
    for (const auto& input : model.inputs)
      if (!twin::has_series(request.scenario, input))
        throw InputError({.key = "--set"}, "'{0}' is missing. Add --set {0}=VALUE.", input.name);
    return {start};
  }
  if (!request.scenario.horizon && request.state.is_null())
    throw InputError({model.name}, "steps through time. Say for how long, with --horizon SECONDS.");
  const double horizon = request.scenario.horizon.value_or(0);
  if (request.every > 0 && horizon > most_frames * request.every)
    throw InputError({.key = "--every"}, "gives more than {} frames. Make it longer.", most_frames);
  std::vector<double> instants;
  for (int frame = 0; request.every > 0 && frame * request.every < horizon * (1 - 1e-9); ++frame)
    instants.push_back(start + frame * request.every);
  instants.push_back(start + horizon);
  return instants;
}

class WriteFields final : public Command {
 public:
  Usage usage() override {
    constexpr std::array<std::string_view, 9> shared{"MODEL",      "--set",     "--measured",
                                                     "--forecast", "--assumed", "--state",
                                                     "--horizon",  "--every",   "--store"};
    auto options = request_.options();
    std::erase_if(options, [&](const Option& option) {
      return std::ranges::count(shared, option.name) == 0;
    });
    options[0].name = "ARTIFACT";
    options[0].help = "A .fcast file, or NAME or NAME@VERSION in the store";
    options.push_back({"--to", &file_, "The .vtu file for ParaView, or the .csv file", true});
    options.push_back(json_option(json_));
    return {"field", "Write the fields that an artifact predicts, with their uncertainty", options};
  }

  Exit run() override {
    check_output_file("--to", file_, request_.files_read());
    if (file_.extension() != ".vtu" && file_.extension() != ".csv")
      throw InputError({.key = "--to"}, "'{}' has no known format. End it in .vtu or .csv.",
                       file_.string());
    const auto given = request_.request();
    const auto artifact = resolve_artifact(given.at("model"), given.value("store", ""));
    const auto reader = make_field_reader(load_artifact(artifact));
    const auto simulator = twin::open_artifact(artifact);
    const auto quality = write(*reader, *simulator, given);

    if (json_)
      print_json({{"status", to_string(quality.status)},
                  {"reason", quality.reason},
                  {"file", frames_ > 0 ? Json(file_.string()) : Json()},
                  {"frames", frames_}});
    else if (frames_ > 0)
      fmt::print("{}\n", file_.string());
    if (quality.status != Status::ok)
      note(fmt::format("{}: {}", to_string(quality.status), quality.reason));
    return quality.status == Status::refused ? Exit::refused : Exit::done;
  }

 private:
  /// The frames before a refusal are kept.
  twin::Quality write(FieldReader& reader, twin::Simulator& simulator, const Json& given) {
    const auto& model = simulator.description();
    const twin::Services services{.notify = note};
    auto request = twin::read_request(twin::RunLinks(simulator, given, services).request(), model);
    const double start = twin::instant_in(request.state, 0);
    const auto instants = frame_instants(model, request, start);
    request.scenario.state = twin::State{start};
    twin::Timetable timetable(model, request.scenario);
    simulator.start(timetable.values(), {}, {});
    if (!request.state.is_null())
      simulator.set_state(twin::changed_state(simulator.state(), request.state, model));

    Snapshot snapshot(reader);
    FieldSeries series(file_);
    TableWriter table;
    const bool is_table = file_.extension() == ".csv";
    twin::Quality quality;
    for (const double instant : instants) {
      twin::keep_worse(quality, timetable.advance(simulator, instant));
      const auto verdict = snapshot.take(simulator.state().values, timetable.values());
      twin::keep_worse(quality, {verdict.status, reader.reason(verdict)});
      if (quality.status == Status::refused) break;
      if (is_table && frames_ == 0) snapshot.add_header(table, !model.is_steady);
      if (is_table)
        snapshot.add_rows(table, model.is_steady ? std::nullopt : std::optional(instant));
      else if (instants.size() > 1)
        series.add(instant, snapshot.grid, snapshot.fields);
      else
        write_vtu(file_, snapshot.grid, snapshot.fields);
      ++frames_;
    }
    if (is_table && frames_ > 0) write_file(file_, table.take());
    return quality;
  }

  RequestOptions request_;
  std::filesystem::path file_;
  int frames_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_field() { return std::make_unique<WriteFields>(); }

}  // namespace fieldcast::cli
