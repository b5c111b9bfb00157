#include "decks/deck_study.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/settings.hpp"
#include "core/table.hpp"
#include "decks/model_writer.hpp"
#include "decks/readers.hpp"

namespace fieldcast::decks {
namespace {

using Table = fieldcast::Section;

/// A copy in the file's order, in which each `node` has become its position.
class StudyCopier {
 public:
  explicit StudyCopier(ModelWriter& writer) : writer_(writer) {}

  [[nodiscard]] Json copy(const Table& table) {
    Json own = Json::object();
    for (const auto& [key, setting] : table.entries())
      if (key == "node" && !setting.is_section())
        locate(setting, table, own);
      else
        own[key] = copy(setting);
    return own;
  }

 private:
  [[nodiscard]] Json copy(const Setting& setting) {
    if (setting.is_section()) return copy(setting.section());
    if (!setting.is_list()) return Json::parse(setting.canonical());
    Json items = Json::array();
    for (const auto& item : setting.list()) items.push_back(copy(item));
    return items;
  }

  void locate(const Setting& setting, const Table& table, Json& entry) {
    const Deck& deck = writer_.deck;
    if (names_.empty()) names_ = node_names(deck);
    const auto name = setting.is_text() ? setting.text() : setting.canonical();
    const auto node = static_cast<int>(
        std::ranges::find_if(names_,
                             [&](const auto& each) { return same_but_for_case(each, name); }) -
        names_.begin());
    if (table.find("at"))
      throw InputError(setting.place(), "stands beside 'at'. Keep one of the two.");
    if (node == std::ssize(names_))
      throw InputError(setting.place(), "the deck has no node {}. Name one, as in node = \"{}\".",
                       name, names_[0]);
    const auto quantity = table.find("quantity");
    const bool is_motion =
        quantity &&
        std::ranges::any_of(std::array{"displacement", "rotation", "velocity", "acceleration"},
                            [&](const char* kind) { return quantity->text().starts_with(kind); });
    if (!(is_motion ? writer_.freedoms.is_used(node) : writer_.freedoms.is_in_element(node)))
      throw InputError(setting.place(), "node {} belongs to no {}. Name one that does.", name,
                       is_motion ? "element or joint" : "solid, shell, beam or rod");
    entry["at"] = ModelWriter::vector(deck.nodes[node].place);
    if (is_motion) entry["on"] = writer_.node(node);
  }

  ModelWriter& writer_;
  std::vector<std::string> names_;
};

std::vector<int> chosen_cases(const Table& model, const Deck& deck) {
  const auto count = static_cast<int>(deck.cases.size());
  const auto setting = model.find("case");
  if (!setting && count != 1)
    throw InputError(model.at("deck").place(),
                     "has {} cases. Choose one, as in case = 1, or a list of them.", count);
  if (!setting) return {0};
  std::vector<int> chosen;
  for (const auto& item : one_or_more(*setting))
    chosen.push_back(static_cast<int>(item.integer(1, count)) - 1);
  if (chosen.empty())
    throw InputError(setting->place(), "is empty. Choose a case, as in case = 1.");
  for (const int index : chosen)
    if (!have_same_supports(deck.cases[index], deck.cases[chosen[0]]))
      throw InputError(setting->place(),
                       "cases {} and {} have different supports. Give each a study of its own.",
                       chosen[0] + 1, index + 1);
  return chosen;
}

/// The keys of a case as an analysis of some `type`. Its preload joins the `model`'s load cases.
Json analysis_of(ModelWriter& writer, int index, const std::string& type, Json displacements,
                 Json& model) {
  const Case& step = writer.deck.cases[index];
  const bool is_own_type = type == type_of(step);
  // Another type takes the loads only if it can mean the same by them.
  const bool takes_loads = is_own_type || (step.kind == Case::Kind::statics &&
                                           (type == "buckling" || type == "fatigue"));
  Json keys = takes_loads ? load_case_of(writer, step,
                                         step.kind == Case::Kind::modes ? step.preload : step.loads)
                          : Json::object();
  keys["type"] = type;
  if (!displacements.is_null() && !takes_loads)
    throw InputError(
        writer.deck.sources.place(step.where),
        "prescribes displacements, which a {} model cannot take from it. Choose another case.",
        type);
  if (!displacements.is_null()) keys["displacements"] = std::move(displacements);
  if (!is_own_type) return keys;
  if (step.kind != Case::Kind::modes && !step.preload.empty()) {
    const auto name = fmt::format("preload_{}", index + 1);
    model["load_cases"][name] = load_case_of(writer, step, step.preload);
    keys["preload"] = name;
  }
  if (step.kind == Case::Kind::modes || step.kind == Case::Kind::buckling)
    keys["modes"] = step.modes > 0 ? std::min(step.modes, 500) : 10;
  if (step.kind == Case::Kind::transient) {
    keys["duration"] = step.duration;
    if (step.time_step > 0) keys["time_step"] = step.time_step;
  }
  if (step.kind == Case::Kind::harmonic)
    keys["band"] = {std::min(step.band[0], (1 - 1e-9) * step.band[1]), step.band[1]};
  if (!step.loss_factor.is_zero()) keys["damping"]["loss_factor"] = writer.value(step.loss_factor);
  if (!step.damping_ratio.is_zero()) keys["damping"]["ratio"] = writer.value(step.damping_ratio);
  for (const int i : {0, 1})
    if (!step.rayleigh[i].is_zero())
      keys["damping"][i == 0 ? "mass" : "stiffness"] = writer.value(step.rayleigh[i]);
  return keys;
}

Json structural_model_of(ModelWriter& writer, const Table& model, std::span<const int> chosen) {
  const Deck& deck = writer.deck;
  std::vector<const Case*> cases(chosen.size());
  std::ranges::transform(chosen, cases.begin(), [&](int index) { return &deck.cases[index]; });
  const bool heated = std::ranges::any_of(cases, [](const Case* step) {
    return !step->loads.temperatures.empty() || !step->preload.temperatures.empty();
  });
  Json generated{{"bonded", false}, {"materials", Json::array()}};
  write_sections(writer, heated, generated);
  write_joints(writer, generated);
  auto displacements = write_supports(writer, cases, generated);

  const auto stated = model.find("type");
  const std::string type = stated              ? stated->text()
                           : chosen.size() > 1 ? "analyses"
                                               : type_of(*cases[0]);
  if (stated && type == "heat")
    throw InputError(stated->place(),
                     "is \"heat\", but case {} is structural. Choose a heat step or, to use only "
                     "the deck's mesh, name that file as the `geometry`.",
                     chosen[0] + 1);
  if (stated && type != "analyses" && chosen.size() > 1)
    throw InputError(stated->place(),
                     "must be \"analyses\" for several cases. Change it, or choose one case.");
  bool has_time = type == "dynamic";
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const bool is_one_of_many = type == "analyses";
    auto keys = analysis_of(writer, chosen[i], is_one_of_many ? type_of(*cases[i]) : type,
                            std::move(displacements[i]), generated);
    has_time = has_time || keys["type"] == "dynamic";
    (is_one_of_many ? generated["analyses"][fmt::format("case_{}", chosen[i] + 1)] : generated)
        .update(keys);
  }
  generated["type"] = type;
  if (deck.lumped_mass && !has_time) generated["mass_matrix"] = "lumped";
  return generated;
}

Json heat_model_of(ModelWriter& writer, const Table& model, std::span<const int> chosen) {
  if (chosen.size() > 1)
    throw InputError(model.at("case").place(),
                     "has a heat step among other cases. Give that a study of its own.");
  if (const auto type = model.find("type"); type && type->text() != "heat")
    throw InputError(type->place(),
                     "must be \"heat\" for a heat step. Change it, or leave it out.");
  Json generated{{"type", "heat"}};
  write_heat(writer, writer.deck.cases[chosen[0]], generated);
  return generated;
}

/// A deck's numbers carry no measure, so an input cannot be converted for them.
Expression read_binding(const Setting& setting, std::span<const Input> inputs) {
  Expression formula(setting, inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (formula.uses_input(i) && !inputs[i].unit.empty())
      throw InputError(
          setting.place(),
          "uses {}, which has a unit. Remove that, and give its range in the deck's own units.",
          inputs[i].name);
  return formula;
}

/// The study's own lists of entries come before the deck's, and its other values replace them.
void merge_into(Json& own, Json generated) {
  for (auto item = generated.begin(); item != generated.end(); ++item) {
    Json& value = own[item.key()];
    if (value.is_null())
      value = std::move(*item);
    else if (value.is_object() && item->is_object() && item.key() != "damping")
      merge_into(value, std::move(*item));
    else if (value.is_array() && item->is_array() && !item->empty() && item->front().is_object())
      std::move(item->begin(), item->end(), std::back_inserter(value));
  }
}

}  // namespace

const char* type_of(const Case& step) {
  return std::array{
      "static", "modal", "buckling", "dynamic", "harmonic", "heat", "unsupported"}[static_cast<int>(
      step.kind)];
}

std::vector<std::string> node_names(const Deck& deck) {
  std::vector<std::int64_t> numbers;
  for (const auto& node : deck.nodes)
    if (node.number >= 0 && !deck.instances.empty()) numbers.push_back(node.number);
  std::ranges::sort(numbers);
  const bool repeats = std::ranges::adjacent_find(numbers) != numbers.end();
  std::vector<std::string> names;
  names.reserve(deck.nodes.size());
  for (const auto& node : deck.nodes)
    names.push_back(repeats && node.instance >= 0
                        ? fmt::format("{}.{}", deck.instances[node.instance], node.number)
                        : std::to_string(node.number));
  return names;
}

std::vector<int> parameters_named(const Deck& deck, const std::string& pattern,
                                  const Place& place) {
  std::vector<int> found;
  std::vector<std::string> names;
  for (const auto& parameter : deck.sources.parameters()) {
    if (parameter.name == pattern) return {static_cast<int>(names.size())};
    if (fnmatch(pattern.c_str(), parameter.name.c_str(), FNM_CASEFOLD) == 0)
      found.push_back(static_cast<int>(names.size()));
    names.push_back(parameter.name);
  }
  if (!found.empty()) return found;
  const auto similar = nearest_word(pattern, names);
  throw InputError(place, "the deck has no number '{}'. {}", pattern,
                   similar.empty() ? "`fieldcast import` lists those that can vary."
                                   : fmt::format("Did you mean '{}'?", similar));
}

std::map<int, Expression> read_bindings(const Table& model, const Deck& deck,
                                        std::span<const Input> inputs) {
  std::map<int, Expression> bindings;
  if (const auto table = model.find("bind"))
    for (const auto& [pattern, setting] : table->section().entries())
      for (const int index : parameters_named(deck, pattern, setting.place()))
        if (!bindings.emplace(index, read_binding(setting, inputs)).second)
          throw InputError(setting.place(), "binds '{}' a second time. Keep one of the two.",
                           deck.sources.parameters()[index].name);
  return bindings;
}

Table translate(const Table& study) {
  const auto found = study.untracked().find("model");
  if (!found || !found->is_section() || !found->section().find("deck")) return study;
  const auto model = found->section();
  for (const auto* key : {"geometry", "length_unit", "order", "bonded", "translation"})
    if (const auto setting = model.find(key))
      throw InputError(
          setting->place(),
          "cannot change a deck's model. Remove it or, to use only the deck's mesh, name "
          "that file as the `geometry`.");
  const auto deck = shared_deck(model.at("deck").file());
  const auto chosen = chosen_cases(model, *deck);
  deck->sources.require_supported(chosen);
  if (deck->elements.empty())
    throw InputError({deck->sources.files()[0].path.string()},
                     "has no solid, shell, beam or rod, and a model of springs and masses alone is "
                     "not supported.");

  Bindings bindings;
  for (const auto& [index, formula] : read_bindings(model, *deck, read_inputs(study.untracked())))
    bindings[index] = formula.text();
  ModelWriter writer(*deck, std::move(bindings));
  Json all = StudyCopier(writer).copy(study.untracked());
  Json& own = all["model"];
  const auto is_heat = [&](int index) { return deck->cases[index].kind == Case::Kind::heat; };
  const bool conducts = std::ranges::any_of(chosen, is_heat);
  Json generated =
      conducts ? heat_model_of(writer, model, chosen) : structural_model_of(writer, model, chosen);
  generated["geometry"] = own["deck"];
  if (const auto numbers = model.find("node_numbers"); numbers && numbers->flag())
    writer.numbers_nodes = true;
  generated["translation"] = std::move(writer).translation();
  if (conducts) generated["translation"]["complete_cells"] = true;
  for (const auto* key : {"case", "bind", "node_numbers"}) own.erase(key);
  merge_into(own, std::move(generated));
  return Table::parse(all.dump(-1, ' ', false, Json::error_handler_t::replace), study.place().file);
}

}  // namespace fieldcast::decks
