#include "rom/modal/band.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast::rom {
namespace {

constexpr int band_samples = 500;

struct Amplitude {
  double size = 0;
  double error = 0;
};

double half_range(const Input& input) { return (input.high - input.low) / 2; }

/// The floor of the relative error's denominator: the output's static amplitude. Where symmetry
/// makes that zero, it is 0.1% of the response if the loads excited every mode.
double least_size(const ModalSystem& system, std::size_t output) {
  const auto& rows = system.sensors[output].rows;
  const auto eigenvalues = system.modes.eigenvalues();
  const auto count = eigenvalues.size();
  double total = 0;
  for (std::size_t input = 0; input < system.drives().size(); ++input) {
    const auto forces = std::span(system.loads).subspan(input * count, count);
    double greatest = 0;
    for (std::size_t i = 0; i < system.kept; ++i)
      greatest = std::max(greatest, std::abs(forces[i]));
    double squares = 0;
    for (std::size_t start = 0; start < rows.size(); start += count) {
      double deflection = 0;
      double driven = 0;
      for (std::size_t i = 0; i < count; ++i) {
        if (eigenvalues[i] == 0) continue;
        deflection += rows[start + i] * forces[i] / eigenvalues[i];
        driven += std::abs(rows[start + i]) * greatest / eigenvalues[i];
      }
      squares += std::pow(std::max(std::abs(deflection), 1e-3 * driven), 2);
    }
    total += half_range(system.drives()[input]) * std::sqrt(squares);
  }
  return total;
}

Amplitude amplitude_at(const ModalSystem& system, std::size_t output, double hertz, double least) {
  const auto& sensor = system.sensors[output];
  Amplitude amplitude;
  for (std::size_t input = 0; input < system.drives().size(); ++input) {
    Amplitude squares;
    for (std::size_t row = 0; row < sensor.rows.size() / system.modes.size(); ++row) {
      const auto [value, error] = system.response(output, input, hertz, row);
      squares = {squares.size + std::norm(value), squares.error + error * error};
    }
    amplitude.size += half_range(system.drives()[input]) * std::sqrt(squares.size);
    amplitude.error += half_range(system.drives()[input]) * std::sqrt(squares.error);
  }
  amplitude.size =
      std::max(amplitude.size, least * std::pow(2 * std::numbers::pi * hertz, sensor.derivative));
  return amplitude;
}

/// The output's amplitudes at equally spaced frequencies above zero, up to `highest`.
std::vector<Amplitude> sweep(const ModalSystem& system, std::size_t output, double highest) {
  const double least = least_size(system, output);
  std::vector<Amplitude> amplitudes;
  amplitudes.reserve(band_samples);
  for (int i = 1; i <= band_samples; ++i)
    amplitudes.push_back(amplitude_at(system, output, highest * i / band_samples, least));
  return amplitudes;
}

}  // namespace

double accurate_band(const ModalSystem& system, double ceiling, double tolerance) {
  double band = ceiling;
  for (std::size_t output = 0; output < system.outputs.size(); ++output) {
    const auto amplitudes = sweep(system, output, ceiling);
    const auto first_miss = std::ranges::find_if(amplitudes, [&](const Amplitude& amplitude) {
      return amplitude.error > tolerance * amplitude.size;
    });
    band = std::min(
        band, ceiling * (static_cast<double>(first_miss - amplitudes.begin()) / band_samples));
  }
  return band;
}

double error_in_band(const ModalSystem& system, std::size_t output) {
  double greatest = 0;
  for (const auto& [size, error] : sweep(system, output, system.band))
    if (size > 0) greatest = std::max(greatest, error / size);
  return greatest;
}

double usual_size(const ModalSystem& system, std::size_t output) {
  auto amplitudes = sweep(system, output, system.band);
  std::ranges::sort(amplitudes, {}, &Amplitude::size);
  return std::max(amplitudes[amplitudes.size() / 2].size,
                  least_size(system, output) * std::pow(2 * std::numbers::pi * system.band,
                                                        system.sensors[output].derivative));
}

}  // namespace fieldcast::rom
