#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "updating/measurements/columns.hpp"
#include "updating/measurements/measured_modes.hpp"

namespace fieldcast::updating {
namespace {

using Column = std::optional<Columns::Column>;

/// A table with a row for each mode or, if it places its own sensors, for each mode and sensor.
class ModeTable {
 public:
  ModeTable(const std::filesystem::path& file, const Options& options)
      : columns_(file, std::vector<std::string>{"frequency", "sd", "damping", "mode"}),
        options_(options) {
    const Columns::Units hertz{{"Hz", 1}, {"kHz", 1e3}, {"rad/s", 0.5 / std::numbers::pi}};
    const Columns::Units ratio{{"%", 0.01}, {"percent", 0.01}, {"-", 1}, {"ratio", 1}};
    auto spread = hertz;
    spread["%"] = 0.01;
    frequency_ = columns_.at("frequency", hertz);
    sd_ = columns_.find("sd", spread);
    damping_ = columns_.find("damping", ratio);
    damping_sd_ = columns_.find("damping_sd", ratio);
    // A standard deviation without a unit takes the unit of its value.
    if (sd_ && sd_->unit.empty()) sd_->factor = frequency_.factor;
    if (damping_ && damping_sd_ && damping_sd_->unit.empty())
      damping_sd_->factor = damping_->factor;
    weight_ = columns_.find("weight");
    model_mode_ = columns_.find("model_mode");
    label_ = columns_.find("mode");
  }

  MeasuredModes read() {
    if (columns_.find("x") && (columns_.find("value") || columns_.find("direction")))
      read_sensor_rows();
    else
      read_mode_rows();
    if (const auto unused = columns_.unused(); !unused.empty())
      measured_.notes.push_back(
          fmt::format("These columns are not used: {}. A shape's column must be named after one of "
                      "[update.sensors].",
                      fmt::join(unused, ", ")));
    return std::move(measured_);
  }

 private:
  [[nodiscard]] MeasuredMode mode_in_row() const {
    MeasuredMode mode{.frequency = columns_.required(frequency_, non_negative),
                      .sd = columns_.number(sd_, non_negative),
                      .damping = columns_.number(damping_),
                      .damping_sd = columns_.number(damping_sd_, non_negative)};
    if (sd_ && sd_->unit == "%") mode.sd *= mode.frequency;
    if (const double weight = columns_.number(weight_, non_negative); !std::isnan(weight))
      mode.weight = weight;
    if (const double rank = columns_.number(model_mode_, positive); !std::isnan(rank)) {
      if (rank != std::floor(rank) || rank > 500)
        throw InputError(columns_.table.place(model_mode_->index),
                         "is {:g}. Write the rank of a mode, from 1 to 500.", rank);
      mode.model_mode = static_cast<int>(rank);
    }
    return mode;
  }

  [[nodiscard]] std::complex<double> motion(const Column& real, const Column& imaginary) const {
    const double part = columns_.number(imaginary);
    return {columns_.number(real), std::isnan(part) ? 0 : part};
  }

  void read_mode_rows() {
    std::vector<std::pair<Column, Column>> shapes;
    std::vector<std::string> absent;
    for (const auto& sensor : options_.sensors) {
      if (const auto column = columns_.find(sensor.name)) {
        shapes.emplace_back(column, columns_.find(sensor.name + "_imag"));
        measured_.sensors.push_back(sensor);
      } else {
        absent.push_back(sensor.name);
      }
    }
    if (!absent.empty())
      measured_.notes.push_back(
          fmt::format("These sensors have no column: {}.", fmt::join(absent, ", ")));
    while (columns_.table.next()) {
      auto& mode = measured_.modes.emplace_back(mode_in_row());
      for (const auto& [real, imaginary] : shapes) mode.shape.push_back(motion(real, imaginary));
    }
  }

  void read_sensor_rows() {
    const auto value = columns_.at("value");
    const auto imaginary = columns_.find("imag");
    name_ = columns_.find("sensor");
    direction_ = columns_.find("direction");
    for (int i = 0; i < 3; ++i) {
      position_[i] = columns_.at({"xyz"[i]}, length_units());
      if (position_[i].unit.empty())
        position_[i].factor = options_.length_unit.value_or(1 / options_.metre);
      position_[i].factor *= options_.metre;
      if (!direction_) components_[i] = columns_.at({'d', "xyz"[i]});
    }
    std::map<std::pair<std::string, double>, std::size_t> modes;
    while (columns_.table.next()) {
      const auto row = mode_in_row();
      const auto label = label_ ? columns_.table.text(label_->index) : "";
      const auto [entry, is_new] = modes.try_emplace({label, row.frequency}, modes.size());
      if (is_new) measured_.modes.push_back(row);
      auto& shape = measured_.modes[entry->second].shape;
      const auto sensor = sensor_in_row();
      shape.resize(measured_.sensors.size(), not_stated);
      if (!std::isnan(shape[sensor].real()))
        throw InputError(columns_.table.place(value.index),
                         "the mode at {:g} Hz has a value for this sensor already. Remove one, or "
                         "tell equal modes apart in a column 'mode'.",
                         row.frequency);
      shape[sensor] = motion(value, imaginary);
    }
    for (auto& mode : measured_.modes) mode.shape.resize(measured_.sensors.size(), not_stated);
  }

  std::size_t sensor_in_row() {
    const auto& table = columns_.table;
    Sensor sensor{.place = table.place(position_[0].index)};
    sensor.place.key.clear();
    for (int i = 0; i < 3; ++i) {
      sensor.at[i] = columns_.required(position_[i]);
      if (!direction_) sensor.direction[i] = columns_.required(components_[i]);
    }
    if (!direction_)
      sensor.direction = unit_direction(sensor.direction, sensor.place);
    else if (const auto named = named_direction(table.text(direction_->index)))
      sensor.direction = *named;
    else
      throw InputError(
          table.place(direction_->index),
          "'{}' is not a direction. Write x, -y or the like, or use the columns dx, dy "
          "and dz.",
          table.text(direction_->index));
    const auto [entry, is_new] =
        sensors_.try_emplace({sensor.at, sensor.direction}, sensors_.size());
    sensor.name = name_ ? table.text(name_->index) : std::to_string(sensors_.size());
    if (is_new) measured_.sensors.push_back(sensor);
    return entry->second;
  }

  Columns columns_;
  const Options& options_;
  Columns::Column frequency_;
  Column sd_, damping_, damping_sd_, weight_, model_mode_, label_, name_, direction_;
  std::array<Columns::Column, 3> position_, components_;
  std::map<std::pair<Triple, Triple>, std::size_t> sensors_;
  MeasuredModes measured_;
};

}  // namespace

MeasuredModes read_mode_table(const std::filesystem::path& file, const Options& options) {
  return ModeTable(file, options).read();
}

}  // namespace fieldcast::updating
