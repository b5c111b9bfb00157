#pragma once

#include <string>

#include "app/report/report.hpp"
#include "surrogate/sensitivity.hpp"

// The report's figures, each as SVG. Those with a mark for each run show an even sample of many.
namespace fieldcast::report {

[[nodiscard]] std::string predicted_against_actual(const Output& output, const OutputFit& fit);
/// Each held-out error, with the interval that should hold it.
[[nodiscard]] std::string errors_and_intervals(const Output& output, const OutputFit& fit);

/// A figure for each input, all on one scale.
[[nodiscard]] std::vector<std::string> effect_plots(std::span<const Input> inputs,
                                                    std::span<const MainEffect> effects,
                                                    const Output& output, std::size_t index);

/// The design, projected onto two of its inputs.
[[nodiscard]] std::string design_plot(const Contents& run, std::size_t across, std::size_t up);
[[nodiscard]] std::string cost_plot(std::span<const Result> results);

/// One output over the meshes, or over the time steps.
[[nodiscard]] std::string convergence_plot(const campaign::Convergence& study, std::size_t output,
                                           bool of_meshes);

}  // namespace fieldcast::report
