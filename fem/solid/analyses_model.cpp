#include <nlohmann/json.hpp>

#include "core/settings.hpp"
#include "core/stopwatch.hpp"
#include "fem/models.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {
namespace {

const std::vector<std::string> analysis_types{"static",   "modal",    "dynamic",
                                              "buckling", "harmonic", "random"};
constexpr std::array analysis_readers{read_static,   read_modal,    read_dynamic,
                                      read_buckling, read_harmonic, read_random};

using NamedAnalyses = std::vector<std::pair<std::string, Setting>>;

std::string type_of(const Setting& analysis) {
  return analysis.section().at("type").choice(analysis_types);
}

/// The `analysis` of an output, which it may leave out if only one could give it.
std::string analysis_of(const Section& output, const NamedAnalyses& analyses) {
  const auto quantity = output.at("quantity").text();
  const bool is_static = quantity.starts_with("section_") || quantity.starts_with("reaction") ||
                         quantity == "strain_energy";
  const std::string own = is_static                   ? "static"
                          : quantity == "frequency"   ? "modal"
                          : quantity == "load_factor" ? "buckling"
                                                      : "";
  std::vector<std::string> names;
  std::vector<std::string> able;
  for (const auto& [name, analysis] : analyses) {
    names.push_back(name);
    const auto type = type_of(analysis);
    if (own.empty() ? type != "modal" && type != "buckling" : type == own) able.push_back(name);
  }
  if (const auto named = output.find("analysis")) return named->choice(names);
  if (quantity == "mass") return names[0];
  if (able.size() != 1)
    throw InputError(output.place(),
                     "does not say which analysis gives it. Add analysis = \"{}\", or the like.",
                     (able.empty() ? names : able)[0]);
  return able[0];
}

/// "part.vtu" becomes "part-NAME.vtu".
std::filesystem::path with_suffix(std::filesystem::path file, const std::string& name) {
  return file.empty() ? file
                      : file.replace_filename(fmt::format("{}-{}{}", file.stem().string(), name,
                                                          file.extension().string()));
}

/// Several analyses of one structure, which share its mesh and its unloaded factorisation.
class AnalysesModel final : public FieldModel {
 public:
  AnalysesModel(const Study& study, MPI_Comm comm) {
    const auto model = study.root.at("model").section();
    const auto table = model.at("analyses");
    const auto analyses = table.section().entries();
    if (analyses.empty())
      throw InputError(table.place(),
                       "is empty. Add one, such as [model.analyses.modes] with type = \"modal\".");
    for (const auto* key :
         {"loads", "gravity", "temperature", "temperature_from", "spin", "displacements"})
      if (const auto load = model.untracked().find(key))
        throw InputError(load->place(),
                         "belongs to no analysis. Move it into one, or into a table of "
                         "[model.load_cases] that their `combination` names.");

    std::map<std::string, std::set<std::string>> outputs_by_analysis;
    if (const auto outputs = study.root.find("outputs"))
      for (const auto& [name, output] : outputs->section().entries()) {
        outputs_by_analysis[analysis_of(output.section(), analyses)].insert(name);
        outputs_.push_back({name});
      }

    Analysis each(study);
    std::vector<StructuralModel*> all;
    for (const auto& [name, analysis] : analyses) {
      if (name.empty() || !std::ranges::all_of(name, [](unsigned char letter) {
            return std::isalnum(letter) || letter == '_' || letter == '-';
          }))
        throw InputError(analysis.place(),
                         "cannot name an analysis. Use letters, digits, '_' and '-'.");
      each.keys = analysis.section();
      each.outputs = outputs_by_analysis[name];
      const auto type = choice_index(each.keys.at("type"), analysis_types);
      all.push_back(
          parts_.emplace_back(Part{name, analysis_readers.at(type)(each, comm)}).model.get());
      reduces_ = reduces_ && type < 2;
    }
    StructuralModel::prepare(all, *each.commons);

    for (auto& part : parts_)
      for (const auto& output : part.model->outputs()) {
        const auto place =
            std::ranges::find(outputs_, output.name, &Output::name) - outputs_.begin();
        outputs_.resize(std::max<std::size_t>(outputs_.size(), place + 1));
        outputs_[place] = output;
        part.places.push_back(place);
      }
    // Each reduced basis has a factorisation of its own.
    reduces_ = reduces_ && parts_.size() <= 3;
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }
  [[nodiscard]] const Geometry& geometry() const override { return parts_[0].model->geometry(); }

  [[nodiscard]] Json provenance() const override {
    Json all = parts_[0].model->provenance();
    all.erase("affects");
    all.erase("heat");
    for (const auto& part : parts_) {
      const auto& structure = part.model->structure();
      auto& own = all["analyses"][part.name];
      own["affects"] =
          list_effects(structure.inputs, [&](auto input) { return part.model->effects(input); });
      if (structure.heat) own["heat"] = part.model->provenance().at("heat");
    }
    return all;
  }

  Result solve(const Request& request) override {
    return gather(request, [](Model& model, const Request& own) { return model.solve(own); });
  }

  std::vector<Result> run(std::span<const Request> requests) override {
    if (!reduces_) return Model::run(requests);
    std::vector<Result> results;
    for (const auto& request : requests) {
      const Stopwatch stopwatch;
      results.push_back(gather(request, [](Model& model, const Request& own) {
        return model.run({&own, 1})[0];
      }));
      results.back().seconds = stopwatch.seconds();
    }
    return results;
  }

 private:
  struct Part {
    std::string name;
    std::unique_ptr<StructuralModel> model;
    std::vector<std::size_t> places;  ///< Of its outputs among all. They all share the yield ratio.
  };

  [[nodiscard]] Result gather(
      const Request& request,
      const std::function<Result(Model&, const Request&)>& solve_one) const {
    Result all{.outputs = std::vector(outputs_.size(), -HUGE_VAL)};
    if (request.estimate_errors) all.errors.resize(outputs_.size());
    for (const auto& [name, model, places] : parts_) {
      Request own = request;
      own.paraview = with_suffix(request.paraview, name);
      own.checkpoint = with_suffix(request.checkpoint, name);
      Result result;
      try {
        result = solve_one(*model, own);
      } catch (const WorkError& error) {
        throw WorkError("in the analysis {}, {}", name, error.what());
      }
      if (!result.ok())
        return {.failure = fmt::format("in the analysis {}, {}", name, result.failure)};

      for (std::size_t i = 0; i < places.size(); ++i) {
        if (!(result.outputs[i] <= all.outputs[places[i]]))
          all.outputs[places[i]] = result.outputs[i];
        if (request.estimate_errors) all.errors[places[i]] = result.errors[i];
      }
      all.unknowns = std::max(all.unknowns, result.unknowns);
      all.cell_size = result.cell_size;
      all.time_step = std::max(all.time_step, result.time_step);
      for (auto& [key, list] : result.lists)
        all.lists[fmt::format("{}.{}", name, key)] = std::move(list);
      for (const auto& [key, figure] : result.figures)
        all.figures[fmt::format("{}.{}", name, key)] = figure;
      for (auto& note : result.notes)
        if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(std::move(note));
      for (auto& field : result.fields) {
        if (&field != result.fields.data()) field.name = fmt::format("{}_{}", name, field.name);
        if (&field != result.fields.data() || all.fields.empty())
          all.fields.push_back(std::move(field));
      }
    }
    return all;
  }

  std::vector<Output> outputs_;
  std::vector<Part> parts_;
  bool reduces_ = true;  ///< Whether a campaign's points use the analyses' reduced bases.
};

}  // namespace

std::unique_ptr<Model> make_analyses_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<AnalysesModel>(study, comm);
}

}  // namespace fieldcast::fem
