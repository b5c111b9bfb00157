#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/cli/artifact_command.hpp"
#include "app/cli/gauges.hpp"
#include "core/table.hpp"
#include "runtime/modal/modal_fields.hpp"

namespace fieldcast::cli {
namespace {

/// The outputs that depend only on displacement, not on velocity or acceleration.
std::vector<std::size_t> sensed_outputs(const ModalSystem& system) {
  std::vector<std::size_t> outputs;
  for (std::size_t output = 0; output < system.outputs.size(); ++output)
    if (system.sensors[output].derivative == 0) outputs.push_back(output);
  return outputs;
}

std::vector<Field> sensed_fields(const ModalFields& fields, const VirtualSensor& sensor) {
  auto all = fields.at(sensor.positions());
  for (auto& spread : fields.spreads(sensor.distribution())) all.push_back(std::move(spread));
  return all;
}

class Sense final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"sense", "Estimate a modal model's outputs and fields from gauge readings",
            around({assignment_option("--set", assignments_, "A gauge's reading, as OUTPUT=VALUE"),
                    {"--readings", &readings_, "A table with a column for each gauge; prints CSV"},
                    assignment_option("--noise", noises_,
                                      "A gauge's standard deviation, as OUTPUT=VALUE"),
                    {"--vtu", &vtu_,
                     "Write the fields to this file, for ParaView; a frame for each row"}})};
  }

  Exit run() override {
    if (readings_.empty() == assignments_.empty())
      throw InputError({}, "Give the gauges' readings, with either --set or --readings.");
    if (!vtu_.empty()) check_output_file("--vtu", vtu_, {readings_, artifact_});
    const auto artifact = load();
    system_ = read_modal_system(artifact);
    doubt_ = doubt_about(artifact, true);
    possible_ = gauge_outputs(system_);
    if (!vtu_.empty()) fields_.emplace(artifact);
    return readings_.empty() ? sense_instant() : sense_table();
  }

 private:
  [[nodiscard]] VirtualSensor sensor_of(std::span<const std::size_t> outputs) const {
    auto gauges = usual_gauges(system_, outputs);
    const auto noises = assigned_values(noises_, output_names(system_, outputs), "--noise");
    for (std::size_t g = 0; g < gauges.size(); ++g)
      if (noises[g]) gauges[g].noise = above_zero("--noise", *noises[g]);
    return {system_, gauges};
  }

  [[nodiscard]] std::pair<Status, std::string> infer(VirtualSensor& sensor,
                                                     std::span<const double> readings) const {
    const auto status = sensor.infer(readings);
    if (status == Status::ok && !doubt_.empty()) return {Status::uncertain, doubt_};
    return {status, std::string(sensor.reason())};
  }

  Exit sense_instant() {
    const auto assigned = assigned_values(assignments_, output_names(system_, possible_));
    std::vector<std::size_t> gauges;
    std::vector<double> readings;
    for (std::size_t i = 0; i < assigned.size(); ++i) {
      if (!assigned[i]) continue;
      gauges.push_back(possible_[i]);
      readings.push_back(*assigned[i]);
    }
    auto sensor = sensor_of(gauges);
    const auto [status, reason] = infer(sensor, readings);
    const bool refused = status == Status::refused;
    Json json{{"status", to_string(status)}, {"reason", reason}, {"outputs", Json::object()}};
    std::string text;
    for (const auto output : refused ? std::vector<std::size_t>() : sensed_outputs(system_)) {
      const auto& [name, unit] = system_.outputs[output];
      const auto [mean, sd, low, high, model_sd, mesh_sd] = sensor.estimate(output);
      json["outputs"][name] = {{"mean", mean}, {"sd", sd}, {"low", low}, {"high", high}};
      text += fmt::format("{} = {} (sd {:.2g})\n", name, with_unit(mean, unit), sd);
    }
    if (fields_ && !refused) write_vtu(vtu_, fields_->grid(), sensed_fields(*fields_, sensor));
    print_either(json, fmt::format("{}{}{}{}\n", text, to_string(status),
                                   status == Status::ok ? "" : ": ", reason));
    return refused ? Exit::refused : Exit::done;
  }

  Exit sense_table() {
    const auto names = output_names(system_, possible_);
    TableReader table(readings_, names);
    std::vector<std::size_t> gauges;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto column = table.find(names[i]);
      if (!column) continue;
      gauges.push_back(possible_[i]);
      columns.push_back(*column);
    }
    if (gauges.empty())
      throw InputError({readings_.string()},
                       "has no column that names a gauge. Head them with any of: {}.",
                       fmt::join(names, ", "));
    const auto time = table.find("time");
    for (std::size_t column = 0; column < table.columns().size(); ++column)
      if (column != time && std::ranges::count(columns, column) == 0)
        note(fmt::format("warning: the column '{}' is not a gauge of this model, and is not used.",
                         table.columns()[column]));

    auto sensor = sensor_of(gauges);
    const auto outputs = sensed_outputs(system_);
    TableWriter csv;
    if (time) csv.text("time");
    for (const auto& name : output_names(system_, outputs)) csv.text(name).text(name + "_sd");
    csv.text("status").text("reason").end_row();
    FieldSeries series(vtu_);
    std::vector<double> readings(columns.size());
    for (int row = 0; table.next(); ++row) {
      for (std::size_t g = 0; g < columns.size(); ++g) readings[g] = table.number(columns[g]);
      const auto [status, reason] = infer(sensor, readings);
      const double seconds = time ? table.try_number(*time).value_or(NAN) : NAN;
      if (time) std::isnan(seconds) ? csv.text(table.text(*time)) : csv.number(seconds);
      for (const auto output : outputs) {
        const auto estimate = sensor.estimate(output);
        csv.number(estimate.mean).number(estimate.sd);
      }
      csv.text(to_string(status)).text(reason).end_row();
      fmt::print("{}", csv.take());
      if (fields_ && row == most_frames)
        note(fmt::format(
            "warning: --vtu holds only the first {} rows. Pass a table of those that matter.",
            row));
      if (fields_ && row < most_frames && status != Status::refused)
        series.add(std::isnan(seconds) ? row : seconds, fields_->grid(),
                   sensed_fields(*fields_, sensor));
    }
    fmt::print("{}", csv.take());
    return Exit::done;
  }

  static constexpr int most_frames = 1000;

  std::vector<std::string> assignments_;
  std::vector<std::string> noises_;
  std::filesystem::path readings_;
  std::filesystem::path vtu_;
  std::string doubt_;
  ModalSystem system_;
  std::vector<std::size_t> possible_;  ///< The outputs that can be gauges.
  std::optional<ModalFields> fields_;
};

}  // namespace

std::unique_ptr<Command> make_sense() { return std::make_unique<Sense>(); }

}  // namespace fieldcast::cli
