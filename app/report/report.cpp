#include "app/report/report.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/report/page.hpp"
#include "app/report/plots.hpp"
#include "app/report/wording.hpp"
#include "runtime/predictor.hpp"

namespace fieldcast::report {
namespace {

constexpr const char* page_template =
#include "page.inc"
    ;

Json share_view(const Share& share) {
  return {{"text", fmt::format("{:.3f}", share.value)},
          {"interval", fmt::format("{:.3f} to {:.3f}", share.low, share.high)},
          {"width", fmt::format("{:.1f}", 100 * share.value)},
          {"low", fmt::format("{:.1f}", 100 * share.low)},
          {"span", fmt::format("{:.1f}", 100 * (share.high - share.low))}};
}

Json sobol_view(std::span<const Input> inputs, std::span<const SobolIndex> indices) {
  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return indices[a].total.value > indices[b].total.value; });
  auto rows = Json::array();
  for (const auto i : order)
    rows.push_back({{"input", inputs[i].name},
                    {"first", share_view(indices[i].first)},
                    {"total", share_view(indices[i].total)}});
  return rows;
}

Json outputs_view(const Contents& run) {
  const Predictor predictor(run.fit.artifact);
  const auto& inputs = predictor.inputs();
  std::vector<Distribution> ranges;
  ranges.reserve(inputs.size());
  for (const auto& input : inputs) ranges.push_back(over_range(input));
  const auto emulator = emulator_of(run.fit.artifact);
  const auto indices = sobol_indices(emulator, ranges, {.samples = 4096});
  const auto effects = main_effects(emulator, ranges);

  auto views = Json::array();
  for (std::size_t k = 0; k < run.fit.outputs.size(); ++k) {
    const auto& output = predictor.outputs()[k];
    const auto& fit = run.fit.outputs[k];
    const auto& mesh = run.fit.artifact.manifest.outputs.at(k).mesh_error;
    views.push_back(
        {{"index", k},
         {"output", output.name},
         {"unit", output.unit},
         {"model", fit.model},
         {"rmse", digits(fit.accuracy.rmse, 2)},
         {"relative_rmse", percent(fit.accuracy.relative_rmse)},
         {"max_error", digits(fit.accuracy.max_error, 2)},
         {"max_relative_error", percent(fit.accuracy.max_relative_error)},
         {"coverage", percent(fit.accuracy.coverage)},
         {"mesh_error", mesh ? digits(mesh->max_half_width, 2) : ""},
         {"mesh_is_ok", !mesh || mesh->ok},
         {"is_singular", mesh && mesh->singular},
         {"total_error",
          mesh ? digits(std::hypot(mesh->max_half_width, interval_reach * fit.accuracy.rmse), 2)
               : ""},
         {"scatter", predicted_against_actual(output, fit)},
         {"intervals", errors_and_intervals(output, fit)},
         {"sobol", sobol_view(inputs, indices[k])},
         {"effects", effect_plots(inputs, effects, output, k)}});
  }
  return views;
}

Json gate_view(const Json& quality) {
  if (quality.at("checks").empty()) return nullptr;
  auto view = quality;
  for (auto& check : view["checks"])
    for (const auto* key : {"limit", "measured"})
      check[key] = digits(check[key].is_number() ? check[key].get<double>() : NAN, 3);
  return view;
}

Json design_view(const Contents& run) {
  constexpr std::size_t most_plotted = 10;
  constexpr std::size_t most_failures = 20;
  Json view{{"inputs", Json::array()}, {"rows", Json::array()}, {"failures", Json::array()}};
  for (const auto& input : run.inputs)
    view["inputs"].push_back({{"input", input.name},
                              {"unit", input.unit},
                              {"low", digits(input.low, 6)},
                              {"nominal", digits(input.nominal, 6)},
                              {"high", digits(input.high, 6)},
                              {"scale", input.logarithmic ? "log" : "linear"}});
  for (std::size_t up = 1; up < std::min(run.inputs.size(), most_plotted); ++up) {
    Json row{{"input", run.inputs[up].name}};
    for (std::size_t across = 0; across < up; ++across)
      row["plots"].push_back(design_plot(run, across, up));
    view["rows"].push_back(row);
    view["columns"].push_back(run.inputs[up - 1].name);
  }
  for (std::size_t i = 0; i < run.results.size() && view["failures"].size() < most_failures; ++i)
    if (!run.results[i].ok())
      view["failures"].push_back({{"point", i + 1}, {"reason", run.results[i].failure}});
  view["has_rows"] = !view["rows"].empty();
  view["has_failures"] = !view["failures"].empty();
  return view;
}

Json convergence_view(const campaign::Convergence& study) {
  Json view{{"mesh_level", study.chosen.mesh},
            {"time_level", study.chosen.time},
            {"limits", study.limits}};
  for (std::size_t k = 0; k < study.outputs.size(); ++k) {
    const auto& output = study.outputs[k];
    view["rows"].push_back({{"output", output.output.name},
                            {"value", digits(output.value, 7)},
                            {"error", digits(output.error, 2)},
                            {"extrapolated", digits(output.extrapolated.value_or(NAN), 7)},
                            {"passed", output.converged()},
                            {"verdict", output.verdict()}});
    if (output.mesh) view["plots"].push_back(convergence_plot(study, k, true));
    if (output.time) view["plots"].push_back(convergence_plot(study, k, false));
  }
  return view;
}

}  // namespace

std::string render(const Contents& run) {
  const auto& manifest = run.fit.artifact.manifest;
  const auto stored = manifest.json();
  auto provenance = stored.at("provenance");
  const double seconds = provenance.at("cost").at("core_seconds");
  double worst = 0;
  for (const auto& output : run.fit.outputs) worst = std::max(worst, output.accuracy.relative_rmse);

  Json view{{"name", manifest.name},
            {"version", manifest.version},
            {"published", manifest.published},
            {"key", manifest.key},
            {"provenance", provenance},
            {"worst", percent(worst)},
            {"core_time", duration_text(seconds)},
            {"point_time", duration_text(seconds / static_cast<double>(run.results.size()))},
            {"has_unknowns", provenance.at("unknowns") > 0},
            {"notes", run.notes},
            {"audit", stored.at("audit")},
            {"has_audit", manifest.audit && manifest.audit->runs > 0},
            {"mesh_studied", manifest.mesh_study() == MeshStudy::studied},
            {"mesh_unstudied", manifest.mesh_study() == MeshStudy::not_studied},
            {"gate", gate_view(stored.at("quality"))},
            {"outputs", outputs_view(run)},
            {"design", design_view(run)},
            {"convergence", run.convergence ? convergence_view(*run.convergence) : Json()},
            {"cost_plot", cost_plot(run.results)}};
  for (const auto* shown_above : {"study_text", "convergence", "model_settings", "output_settings"})
    provenance.erase(shown_above);
  view["record"] = provenance.dump(2, ' ', false, Json::error_handler_t::replace);
  return fill_page(page_template, view);
}

bool describes(std::string_view page, std::string_view key, int version) {
  return page.find(fmt::format(R"(content="{}@{}")", key, version)) != std::string_view::npos;
}

}  // namespace fieldcast::report
