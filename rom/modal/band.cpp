#include "rom/modal/band.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast::rom {
namespace {

constexpr int band_samples = 500;

struct Swing {
  double size = 0;
  double error = 0;
};

double half_range(const Input& input) { return (input.high - input.low) / 2; }

/// What an output's response is measured against where it nearly vanishes: its static swing. For
/// one that symmetry keeps still, a small part of what the loads would do if they drove every mode.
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

Swing swing_at(const ModalSystem& system, std::size_t output, double hertz, double least) {
  const auto& sensor = system.sensors[output];
  Swing swing;
  for (std::size_t input = 0; input < system.drives().size(); ++input) {
    Swing squares;
    for (std::size_t row = 0; row < sensor.rows.size() / system.modes.size(); ++row) {
      const auto [value, error] = system.response(output, input, hertz, row);
      squares = {squares.size + std::norm(value), squares.error + error * error};
    }
    swing.size += half_range(system.drives()[input]) * std::sqrt(squares.size);
    swing.error += half_range(system.drives()[input]) * std::sqrt(squares.error);
  }
  swing.size =
      std::max(swing.size, least * std::pow(2 * std::numbers::pi * hertz, sensor.derivative));
  return swing;
}

/// At even steps above zero, up to `highest`.
std::vector<Swing> sweep(const ModalSystem& system, std::size_t output, double highest) {
  const double least = least_size(system, output);
  std::vector<Swing> swings;
  swings.reserve(band_samples);
  for (int i = 1; i <= band_samples; ++i)
    swings.push_back(swing_at(system, output, highest * i / band_samples, least));
  return swings;
}

}  // namespace

double accurate_band(const ModalSystem& system, double ceiling, double tolerance) {
  double band = ceiling;
  for (std::size_t output = 0; output < system.outputs.size(); ++output) {
    const auto swings = sweep(system, output, ceiling);
    const auto first_miss = std::ranges::find_if(
        swings, [&](const Swing& swing) { return swing.error > tolerance * swing.size; });
    band =
        std::min(band, ceiling * (static_cast<double>(first_miss - swings.begin()) / band_samples));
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
  auto swings = sweep(system, output, system.band);
  std::ranges::sort(swings, {}, &Swing::size);
  return std::max(swings[swings.size() / 2].size,
                  least_size(system, output) * std::pow(2 * std::numbers::pi * system.band,
                                                        system.sensors[output].derivative));
}

}  // namespace fieldcast::rom
