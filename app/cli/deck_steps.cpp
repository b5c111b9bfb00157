#include "app/cli/deck_steps.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "decks/deck_study.hpp"
#include "decks/model_writer.hpp"
#include "decks/readers.hpp"

namespace fieldcast::cli {
namespace {

using decks::Case;

bool has_modes(const Case& step) {
  return step.kind == Case::Kind::modes || step.kind == Case::Kind::buckling;
}

std::string analysis_name(int index) { return fmt::format("case_{}", index + 1); }

class DeckSolver {
 public:
  DeckSolver(const std::filesystem::path& file, const DeckOptions& options)
      : file_(file), options_(options), deck_(decks::read_deck(file)) {}

  Json solve() && {
    std::vector<int> waiting(deck_.cases.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    if (options_.only_case)
      waiting = {within("--case", *options_.only_case, 1, static_cast<int>(waiting.size())) - 1};
    deck_.sources.require_supported(waiting);
    if (waiting.empty())
      throw InputError({file_.string()}, "has no step or subcase to solve. Add one.");
    for (const auto& text : deck_.notes) tell(text);
    const auto is_heat = [&](int index) { return deck_.cases[index].kind == Case::Kind::heat; };
    for (const int index : waiting)
      if (is_heat(index)) solve_heat(index);
    has_heat_ = std::erase_if(waiting, is_heat) > 0;
    // Cases with the same supports share a factorisation. A transient has another mass matrix.
    while (!waiting.empty()) {
      const Case& first = deck_.cases[waiting[0]];
      const auto others = std::stable_partition(waiting.begin(), waiting.end(), [&](int index) {
        const Case& step = deck_.cases[index];
        return decks::have_same_supports(first, step) &&
               (step.kind == Case::Kind::transient) == (first.kind == Case::Kind::transient);
      });
      solve_together({waiting.begin(), others});
      waiting.erase(waiting.begin(), others);
    }

    Json all = mass_ ? Json{{"mass", *mass_}} : Json::object();
    auto table = fmt::format("case,node,ux,uy,uz,rx,ry,rz{}\n", has_heat_ ? ",temperature" : "");
    for (auto& [index, solved] : cases_) {
      all["cases"].push_back(std::move(solved.report));
      table += solved.rows;
    }
    if (options_.estimate_errors) {
      if (!doubts_.empty())
        doubts_.emplace_back(
            "These are the results of the deck's own mesh, which a finer one would change.");
      all.update({{"status", doubts_.empty() ? "ok" : "uncertain"},
                  {"reason", fmt::format("{}", fmt::join(doubts_, " "))}});
    }
    all.update({{"unknowns", unknowns_}, {"notes", notes_}});
    if (!options_.nodes.empty()) write_file(options_.nodes, table);
    return all;
  }

 private:
  struct Solved {
    Json report;
    std::string rows;
  };

  static constexpr int most_modes = 500;
  /// The default `mesh_tolerance`.
  static constexpr double tolerance = 0.05;

  void tell(const std::string& text) {
    if (std::ranges::count(notes_, text) == 0) note(notes_.emplace_back(text));
  }

  [[nodiscard]] Json study_of(const char* type) const {
    return {{"name", "deck"},
            {"model",
             {{"deck", file_.filename().string()},
              {"type", type},
              {"node_numbers", !options_.nodes.empty()}}}};
  }

  [[nodiscard]] Result solve_study(const Json& study, const std::filesystem::path& paraview) {
    const app::Plan plan(file_, study.dump());
    app::WorkerPool model(plan, {.count = options_.ranks, .together = true}, note);
    auto result = model.solve({.paraview = paraview,
                               .keep_fields = !options_.nodes.empty(),
                               .estimate_errors = options_.estimate_errors});
    unknowns_ = std::max(unknowns_, result.unknowns);
    for (const auto& text : result.notes) tell(text);
    return result;
  }

  Solved& start_report(int index) {
    const Case& step = deck_.cases[index];
    cases_[index].report = {
        {"case", index + 1}, {"name", step.name}, {"type", decks::type_of(step)}};
    return cases_[index];
  }

  void solve_heat(int index) {
    Json study = study_of("heat");
    study["model"]["case"] = index + 1;
    for (const auto* name : {"max_temperature", "mean_temperature", "min_temperature"})
      study["outputs"][name]["quantity"] = name;
    auto paraview = options_.paraview;
    if (!paraview.empty())
      paraview.replace_filename(fmt::format("{}-{}{}", paraview.stem().string(),
                                            analysis_name(index), paraview.extension().string()));
    const auto result = solve_study(study, paraview);
    auto& [report, rows] = start_report(index);
    for (std::size_t i = 0; const auto& output : study["outputs"].items()) {
      report[output.key()] = result.outputs[i];
      if (options_.estimate_errors)
        record_error(index, output.key(), "temperatures are held at single nodes or edges",
                     result.errors[i], report);
      ++i;
    }
    if (!options_.nodes.empty()) rows = temperature_rows(index, result);
  }

  void solve_together(std::span<const int> chosen) {
    Json study = study_of("analyses");
    study["outputs"]["mass"]["quantity"] = "mass";
    for (const int index : chosen) {
      study["model"]["case"].push_back(index + 1);
      const auto name = analysis_name(index);
      if (const Case& step = deck_.cases[index]; has_modes(step))
        study["model"]["analyses"][name]["modes"] =
            step.modes > 0 ? std::min(step.modes, most_modes) : 20;
      else
        study["outputs"][name] = {{"quantity", "displacement"}, {"analysis", name}};
      if (deck_.cases[index].kind == Case::Kind::transient)
        study["outputs"][name]["over_time"] = "peak";
    }
    for (bool complete = false; !complete;) {
      const auto result = solve_study(study, options_.paraview);
      complete = true;
      for (const int index : chosen)
        if (has_modes(deck_.cases[index]) &&
            wants_more(index, result, study["model"]["analyses"][analysis_name(index)]["modes"]))
          complete = false;
      if (complete) record(chosen, result);
    }
  }

  [[nodiscard]] const char* list_of(int index) const {
    return deck_.cases[index].kind == Case::Kind::modes ? "frequencies" : "load_factors";
  }

  /// The range of the elastic modes that a case asks for, among those that were found.
  [[nodiscard]] std::pair<std::ptrdiff_t, std::ptrdiff_t> wanted_modes(int index,
                                                                       const Result& result) const {
    const Case& step = deck_.cases[index];
    const auto& values =
        result.lists.at(fmt::format("{}.{}", analysis_name(index), list_of(index)));
    const auto first = std::ranges::lower_bound(values, step.band[0]) - values.begin();
    auto last = std::ranges::upper_bound(values, step.band[1]) - values.begin();
    const int rigid = step.band[0] > 0 ? 0 : rigid_modes(index, result);
    if (step.modes > 0)
      last = std::min<std::ptrdiff_t>(last, first + std::max(1, step.modes - rigid));
    return {first, std::max(first, last)};
  }

  [[nodiscard]] static int rigid_modes(int index, const Result& result) {
    const auto found = result.figures.find(analysis_name(index) + ".rigid_modes");
    return found == result.figures.end() ? 0 : static_cast<int>(found->second);
  }

  /// Doubles the number of modes that was `asked` for, if a case's band may hold more.
  bool wants_more(int index, const Result& result, Json& asked) const {
    const Case& step = deck_.cases[index];
    const auto [first, last] = wanted_modes(index, result);
    if (last < asked.get<int>() || (step.modes > 0 && last - first >= step.modes)) return false;
    if (asked == most_modes)
      throw InputError(
          deck_.sources.place(step.where),
          "needs more than {} modes, which is the limit. Ask for fewer, or for a lower band.",
          most_modes);
    asked = std::min(most_modes, 2 * asked.get<int>());
    return true;
  }

  void record(std::span<const int> chosen, const Result& result) {
    mass_ = result.outputs[0] / deck_.mass_factor;
    for (const auto& point : deck_.masses) *mass_ += point.mass.number();
    for (std::size_t output = 1; const int index : chosen) {
      const Case& step = deck_.cases[index];
      auto& [report, rows] = start_report(index);
      has_modes(step) ? record_modes(index, result, report)
                      : record_displacement(index, result, output++, report);
      if (step.kind == Case::Kind::statics && !options_.nodes.empty())
        rows = node_rows(index, result);
    }
  }

  void record_modes(int index, const Result& result, Json& report) {
    const auto [first, last] = wanted_modes(index, result);
    const auto copy = [&, first = first, last = last](const char* key) {
      const auto& all = result.lists.at(fmt::format("{}.{}", analysis_name(index), key));
      return (report[key] = std::vector(all.begin() + first, all.begin() + last))
          .get<std::vector<double>>();
    };
    const bool vibrates = deck_.cases[index].kind == Case::Kind::modes;
    const auto values = copy(list_of(index));
    if (vibrates) report["rigid_modes"] = rigid_modes(index, result);
    if (!options_.estimate_errors) return;
    const auto errors = copy(vibrates ? "frequency_errors" : "load_factor_errors");
    std::vector<std::size_t> rough;
    for (std::size_t i = 0; i < values.size(); ++i)
      if (!(errors[i] <= tolerance * values[i])) rough.push_back(i + 1);
    if (!rough.empty())
      doubts_.push_back(fmt::format("In case {}, these modes may be off by over {:g}%: {}.",
                                    index + 1, 100 * tolerance, fmt::join(rough, ", ")));
  }

  void record_displacement(int index, const Result& result, std::size_t output, Json& report) {
    report["displacement"] = result.outputs[output];
    if (!options_.estimate_errors) return;
    Band band = result.errors[output];
    // What only twists has displacements of mere rounding.
    if (band.half_width < 1e-13 * result.cell_size) band = {band.half_width, band.half_width};
    record_error(index, "displacement", "loads or supports act on single nodes", band, report);
  }

  void record_error(int index, const std::string& name, const char* cause_if_singular,
                    const Band& band, Json& report) {
    report[name + "_error"] = band.half_width;
    if (band.singular)
      doubts_.push_back(fmt::format("In case {}, the {} is singular, as {}.", index + 1, name,
                                    cause_if_singular));
    else if (!band.ok())
      doubts_.push_back(fmt::format("In case {}, the {} may be off by {:.2g}.", index + 1, name,
                                    band.half_width));
  }

  [[nodiscard]] static std::span<const double> values_of(const Result& result,
                                                         std::string_view name) {
    const auto found = std::ranges::find(result.fields, name, &Field::name);
    return found == result.fields.end() ? std::span<const double>() : std::span(found->values);
  }

  /// A node of no element has no row.
  [[nodiscard]] std::string temperature_rows(int index, const Result& result) const {
    const auto temperatures = values_of(result, "temperature");
    std::map<int, double> by_node;
    for (std::size_t own = 0; const double source : values_of(result, "deck_node"))
      by_node[static_cast<int>(source)] = temperatures[own++];
    TableWriter table;
    const auto names = decks::node_names(deck_);
    for (const auto& [node, temperature] : by_node) {
      if (node >= std::ssize(names)) break;
      table.text(std::to_string(index + 1)).text(names[node]);
      for (int motion = 0; motion < 6; ++motion) table.text("");
      table.number(temperature).end_row();
    }
    return table.take();
  }

  /// Each node's motions, in its own axes. A node that nothing uses does not move.
  [[nodiscard]] std::string node_rows(int index, const Result& result) const {
    const auto field = [&](const char* name) {
      return values_of(result, fmt::format("{}_{}", analysis_name(index), name));
    };
    std::vector<std::array<decks::Triple, 2>> motions(deck_.nodes.size());
    const std::array fields{field("displacement"), field("rotation")};
    for (std::size_t own = 0; const double source : field("deck_node")) {
      for (std::size_t part = 0; part < 2 && source < static_cast<double>(motions.size()); ++part)
        if (!fields[part].empty())
          std::copy_n(&fields[part][3 * own], 3, motions[std::lround(source)][part].begin());
      ++own;
    }
    for (const auto& [node, reference] : deck_.rotation_nodes)
      motions[node][0] = motions[reference][1];
    TableWriter table;
    const auto names = decks::node_names(deck_);
    for (int node = 0; node < std::ssize(names); ++node) {
      if (deck_.nodes[node].number < 0) continue;
      table.text(std::to_string(index + 1)).text(names[node]);
      for (const auto& motion : motions[node])
        for (const auto& axis : deck_.axes_of(node)) table.number(dot(axis, motion));
      if (has_heat_) table.text("");
      table.end_row();
    }
    return table.take();
  }

  std::filesystem::path file_;
  const DeckOptions& options_;
  decks::Deck deck_;
  std::optional<double> mass_;  ///< Heat steps give none.
  bool has_heat_ = false;
  std::int64_t unknowns_ = 0;
  std::map<int, Solved> cases_;
  std::vector<std::string> doubts_, notes_;
};

}  // namespace

Json solve_deck(const std::filesystem::path& file, const DeckOptions& options) {
  return DeckSolver(file, options).solve();
}

void print_deck_result(const Json& result) {
  if (result.contains("mass")) fmt::print("mass: {:.7g}\n", result["mass"].get<double>());
  fmt::print("unknowns: {}\n", result.at("unknowns").dump());
  for (const auto& solved : result.at("cases")) {
    const auto name = solved.at("name").get<std::string>();
    fmt::print("case {} ({}){}{}\n", solved.at("case").dump(), solved.at("type").get<std::string>(),
               name.empty() ? "" : ": ", name);
    for (const auto& item : solved.items())
      if (const Json& value = item.value(); value.is_array())
        fmt::print("  {}: {:.7g}\n", item.key(), fmt::join(value.get<std::vector<double>>(), " "));
      else if (value.is_number() && item.key() != "case")
        fmt::print("  {}: {:.7g}\n", item.key(), value.get<double>());
  }
  if (result.contains("status"))
    fmt::print("{}\n", result["status"] == "ok"
                           ? "ok"
                           : "uncertain: " + result["reason"].get<std::string>());
}

}  // namespace fieldcast::cli
