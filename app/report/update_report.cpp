#include "app/report/update_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/report/chart.hpp"
#include "app/report/page.hpp"

namespace fieldcast::report {
namespace {

constexpr const char* update_template =
#include "update.inc"
    ;

/// NaN for what is absent or null.
double number_at(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? object[key].get<double>() : NAN;
}

Json heat_cell(double value, double fullest, bool marked = false) {
  return {{"text", std::isfinite(value) ? fmt::format("{:.2f}", value) : "–"},
          {"heat",
           fmt::format("{:.2f}", std::isfinite(value / fullest) ? std::abs(value) / fullest : 0)},
          {"marked", marked}};
}

/// One measured number, beside the model's before and after.
struct Compared {
  std::string label;
  const Json& entry;
  double divisor;  ///< Error scale: 1% of a frequency, or the sd of an output.

  [[nodiscard]] double error(const char* key) const {
    return (number_at(entry, key) - number_at(entry, "measured")) / divisor;
  }
};

std::vector<Compared> comparisons_in(const Json& manifest) {
  constexpr std::size_t most = 200;
  const bool modal = !manifest.contains("readings");
  std::vector<Compared> rows;
  for (const auto& entry : manifest.at(modal ? "pairs" : "readings")) {
    if (rows.size() == most) break;
    const double measured = number_at(entry, "measured");
    auto label = modal ? digits(measured, 6) + " Hz" : entry.at("output").get<std::string>();
    if (!modal)
      for (const auto& input : entry.at("inputs").items())
        label += fmt::format(", {} = {}", input.key(), digits(input.value(), 4));
    rows.push_back({label, entry, modal ? measured / 100 : number_at(entry, "sd")});
  }
  return rows;
}

Json errors_view(std::span<const Compared> rows, const std::string& axis) {
  std::vector<double> errors{0};
  for (const auto& row : rows)
    errors.insert(errors.end(), {row.error("before"), row.error("model")});
  Chart chart({"Row of the table", 0.5, static_cast<double>(rows.size()) + 0.5},
              Axis::around(axis, errors), 760, 240);
  chart.level(0, "guide");
  Json view;
  for (double place = 1; const auto& row : rows) {
    const auto shown = [&](const char* key, int count) {
      return digits(number_at(row.entry, key), count);
    };
    chart.vertical_line(place, row.error("before"), row.error("model"), "interval");
    chart.dot(place, row.error("before"), "bad", row.label + ", before");
    chart.dot(place++, row.error("model"), "good", row.label + ", after");
    view["rows"].push_back({{"label", row.label},
                            {"held_out", !row.entry.value("fitted", true)},
                            {"measured", shown("measured", 6)},
                            {"sd", shown("sd", 2)},
                            {"model", shown("model", 6)},
                            {"mode", shown("model_mode", 3)},
                            {"before", fmt::format("{:+.2f}", row.error("before"))},
                            {"after", fmt::format("{:+.2f}", row.error("model"))},
                            {"mac_before", shown("mac_before", 3)},
                            {"mac", shown("mac", 3)}});
  }
  view["plot"] = chart.svg();
  return view;
}

Json mac_view(const Json& manifest) {
  if (!manifest.contains("mac")) return {};
  const auto& mac = manifest["mac"];
  const auto& pairs = manifest.at("pairs");
  Json view;
  for (const auto& frequency : mac.at("model")) view["columns"].push_back(digits(frequency, 4));
  auto pair = pairs.begin();
  for (std::size_t i = 0; const auto& frequency : mac.at("measured")) {
    const bool paired = pair != pairs.end() && pair->at("measured") == frequency;
    const int partner = paired ? (pair++)->at("model_mode").get<int>() : 0;
    Json row{{"label", digits(frequency, 6)}};
    for (int mode = 1; const auto& value : mac.at("values").at(i++))
      row["cells"].push_back(
          heat_cell(value.is_number() ? value.get<double>() : NAN, 1, mode++ == partner));
    view["rows"].push_back(row);
  }
  return view;
}

/// The change in each row over a tenth of each parameter's range.
Json sensitivities_view(std::span<const Compared> rows, const Json& parameters) {
  const auto change = [&](const Compared& row, const std::string& name) {
    const auto& parameter = parameters.at(name);
    const double low = parameter.at("range").at(0);
    const double high = parameter.at("range").at(1);
    const double width = parameter.at("scale") == "log"
                             ? number_at(parameter, "value") * std::log(high / low)
                             : high - low;
    return number_at(row.entry.value("sensitivities", Json()), name.c_str()) * width / 10 /
           row.divisor;
  };
  double largest = 0;
  for (const auto& row : rows)
    for (const auto& item : parameters.items())
      largest = std::fmax(largest, std::abs(change(row, item.key())));
  auto view = Json::array();
  for (const auto& row : rows) {
    view.push_back({{"label", row.label}});
    for (const auto& item : parameters.items())
      view.back()["cells"].push_back(heat_cell(change(row, item.key()), largest));
  }
  return view;
}

std::string histogram(const Array& samples, std::size_t column, const std::string& label,
                      double best) {
  constexpr std::size_t bins = 36;
  std::vector<double> values(samples.shape[0]);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = samples.values[k * samples.shape[1] + column];
  const auto axis = Axis::around(label, values);
  std::vector<double> edges(2 * bins);
  std::vector<double> heights(2 * bins);
  for (const double value : values)
    ++heights[2 * std::min(bins - 1, static_cast<std::size_t>(axis.fraction(value) * bins))];
  for (std::size_t k = 0; k < 2 * bins; ++k) {
    const std::size_t edge = (k + 1) / 2;
    edges[k] = std::lerp(axis.low, axis.high, static_cast<double>(edge) / bins);
    heights[k] = heights[k - k % 2];
  }
  const double top = 1.05 * *std::max_element(heights.begin(), heights.end());
  Chart chart(axis, {"", 0, top}, 320, 170);
  chart.line(edges, heights, "curve");
  chart.vertical_line(best, 0, top, "guide");
  return chart.svg();
}

std::string history_plot(std::span<const Manifest> lineage, const std::string& name,
                         const std::string& label) {
  std::vector<double> places, values, ends;
  for (std::size_t k = 0; k < lineage.size(); ++k) {
    const auto parameter =
        lineage[k].document.value("parameters", Json::object()).value(name, Json());
    if (parameter.is_null()) continue;
    if (places.empty()) {
      places.push_back(static_cast<double>(k));
      values.push_back(number_at(parameter, "before"));
      ends.assign(2, values[0]);
    }
    places.push_back(static_cast<double>(k + 1));
    values.push_back(number_at(parameter, "value"));
    ends.insert(ends.end(), {std::min(values.back(), number_at(parameter, "low")),
                             std::max(values.back(), number_at(parameter, "high"))});
  }
  Chart chart({"Update", -0.5, std::max(5.0, places.back()) + 0.5}, Axis::around(label, ends), 320,
              200);
  chart.line(places, values, "guide");
  for (std::size_t k = 0; k < places.size(); ++k) {
    chart.vertical_line(places[k], ends[2 * k], ends[2 * k + 1], "interval");
    chart.dot(places[k], values[k], k == 0 ? "bad" : "good", digits(values[k], 6));
  }
  return chart.svg();
}

Json parameters_view(const Artifact& model, std::span<const Manifest> lineage) {
  auto view = Json::array();
  for (const auto& item : model.manifest.document.at("parameters").items()) {
    const auto& parameter = item.value();
    const auto label = titled(item.key(), parameter.at("unit"));
    Json row{{"parameter", item.key()},
             {"unit", parameter.at("unit")},
             {"sd", digits(number_at(parameter, "sd"), 2)},
             {"r_hat", fmt::format("{:.3f}", number_at(parameter, "r_hat"))},
             {"effective_size", digits(number_at(parameter, "effective_size"), 3)},
             {"histogram", histogram(model.arrays.at("samples"), view.size(), label,
                                     number_at(parameter, "value"))},
             {"history", history_plot(lineage, item.key(), label)}};
    for (const auto* key : {"before", "value", "low", "high"})
      row[key] = digits(number_at(parameter, key), 5);
    for (const auto& other : model.manifest.document.at("correlations").at(item.key()))
      row["cells"].push_back(heat_cell(other.is_number() ? other.get<double>() : NAN, 1));
    view.push_back(row);
  }
  return view;
}

}  // namespace

std::string render_update(const Artifact& model, std::span<const Manifest> lineage) {
  const auto manifest = model.manifest.json();
  const auto& fit = manifest.at("fit");
  const bool modal = !manifest.contains("readings");
  const auto rows = comparisons_in(manifest);
  auto versions = Json::array();
  for (const auto& entry : lineage)
    versions.push_back(
        {{"update", versions.size() + 1},
         {"version", entry.version > 0 ? Json(entry.version) : Json("trial")},
         {"published", entry.published},
         {"file", entry.document.value("measurements", Json::object()).value("file", "")}});
  return fill_page(
      update_template,
      {{"name", manifest.at("name")},
       {"version", manifest.value("version", Json())},
       {"parent", manifest.at("parent")},
       {"provenance", manifest.at("provenance")},
       {"measurements", manifest.at("measurements")},
       {"modal", modal},
       {"mean_error", percent(number_at(fit, "mean_error"))},
       {"mean_error_before", percent(number_at(fit, "mean_error_before"))},
       {"count", manifest.at(modal ? "pairs" : "readings").size()},
       {"unpaired", manifest.value("unpaired", Json::array()).size()},
       {"widening", digits(number_at(fit, "widening"), 2)},
       {"discretisation", fit.at("discretisation")},
       {"samples", manifest.at("posterior").at("samples")},
       {"worst_r_hat", fmt::format("{:.3f}", number_at(manifest.at("posterior"), "r_hat"))},
       {"statements", manifest.at("identifiability")},
       {"warnings", manifest.at("warnings")},
       {"parameters", parameters_view(model, lineage)},
       {"errors", errors_view(rows, modal ? "Frequency error, %" : "Error over sd")},
       {"mac_matrix", mac_view(manifest)},
       {"sensitivities", sensitivities_view(rows, manifest.at("parameters"))},
       {"versions", versions}});
}

}  // namespace fieldcast::report
