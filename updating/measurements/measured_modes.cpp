#include "updating/measurements/measured_modes.hpp"

#include <algorithm>
#include <cmath>

#include "updating/measurements/universal_file.hpp"

namespace fieldcast::updating {
namespace {

constexpr std::size_t most_measured_modes = 200;

/// A shape needs at least two sensors to distinguish modes.
bool tells_modes_apart(const std::vector<std::complex<double>>& shape) {
  const auto measured = [](auto value) { return !std::isnan(value.real()); };
  return std::count_if(shape.begin(), shape.end(), measured) > 1 &&
         std::any_of(shape.begin(), shape.end(), [](auto value) { return std::abs(value) > 0; });
}

}  // namespace

MeasuredModes read_modes(const std::filesystem::path& file, const Options& options) {
  auto measured = is_universal_file(file) ? read_universal_modes(file, options)
                                          : read_mode_table(file, options);
  measured.file = file.string();
  auto& modes = measured.modes;
  int number = 0;
  for (auto& mode : modes) {
    mode.number = ++number;
    if (!tells_modes_apart(mode.shape)) mode.shape.clear();
  }
  if (const auto rigid = std::erase_if(modes, [](const auto& mode) { return mode.frequency == 0; }))
    measured.notes.push_back(
        fmt::format("{} modes at 0 Hz are left out, as rigid motions.", rigid));
  if (std::none_of(modes.begin(), modes.end(), [](const auto& mode) { return mode.weight > 0; }))
    throw InputError(
        {measured.file},
        "holds no mode to fit. Give at least one a frequency and a weight above zero.");
  if (modes.size() > most_measured_modes)
    throw InputError(
        {measured.file},
        "holds {} modes, and at most {} can be paired. Give the modes of one test, each "
        "once.",
        modes.size(), most_measured_modes);
  std::stable_sort(modes.begin(), modes.end(),
                   [](const auto& a, const auto& b) { return a.frequency < b.frequency; });
  if (std::all_of(modes.begin(), modes.end(), [](const auto& mode) { return mode.shape.empty(); }))
    measured.sensors.clear();
  return measured;
}

std::vector<double> real_shape(const std::vector<std::complex<double>>& shape) {
  // The sum of the squared values has twice the phase of their best-fit line in the complex plane.
  std::complex<double> squares;
  for (const auto value : shape)
    if (!std::isnan(value.real())) squares += value * value;
  const auto turn = std::polar(1.0, -std::arg(squares) / 2);
  std::vector<double> real(shape.size());
  double squared_length = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    real[i] = (shape[i] * turn).real();
    if (!std::isnan(real[i])) squared_length += real[i] * real[i];
  }
  for (double& value : real) value /= std::sqrt(squared_length);
  return real;
}

}  // namespace fieldcast::updating
