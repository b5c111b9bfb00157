#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/cli/command.hpp"
#include "core/files.hpp"
#include "core/units.hpp"
#include "decks/deck_study.hpp"
#include "decks/readers.hpp"

namespace fieldcast::cli {
namespace {

/// As a TOML string, which is on one line and so may also stand in a comment.
std::string in_quotes(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The one system in which the stiffest material has the modulus of a real solid, and the density
/// too.
std::optional<UnitSystem> units_of(const decks::Deck& deck) {
  const auto stiffest = std::ranges::max_element(deck.materials, {}, [](const auto& material) {
    return material.youngs_moduli.empty() ? 0 : material.youngs_moduli[0].number();
  });
  std::vector<UnitSystem> fitting;
  for (std::size_t i = 0; i < UnitSystem::names.size() && stiffest != deck.materials.end() &&
                          !stiffest->youngs_moduli.empty();
       ++i) {
    const UnitSystem system(i);
    const double modulus = stiffest->youngs_moduli[0].number() / system.per_si(measures::stress);
    const double density =
        deck.mass_factor * stiffest->density.number() / system.per_si(measures::density);
    if (modulus > 1e9 && modulus < 7e11 && (density == 0 || (density > 300 && density < 23e3)))
      fitting.push_back(system);
  }
  return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
}

/// "PSHELL 12 T" becomes "pshell_12_t".
std::string input_name(const std::string& parameter) {
  std::string name;
  for (const unsigned char letter : parameter)
    if (std::isalnum(letter) != 0)
      name += static_cast<char>(std::tolower(letter));
    else if (!name.ends_with('_'))
      name += '_';
  return name.find('_') == std::string::npos ? name + "_value" : name;
}

std::string outputs_for(const decks::Case& step) {
  using Kind = decks::Case::Kind;
  if (step.kind == Kind::heat)
    return "hottest = { quantity = \"max_temperature\" }\ncoldest = { quantity = "
           "\"min_temperature\" }\n";
  std::string text = "mass_of_elements = { quantity = \"mass\" }\n";
  if (step.kind == Kind::buckling)
    return text + "load_factor = { quantity = \"load_factor\", mode = 1 }\n";
  if (step.kind != Kind::modes)
    return text + fmt::format("displacement = {{ quantity = \"displacement\"{} }}\n",
                              step.kind == Kind::transient ? ", over_time = \"peak\"" : "");
  for (int mode = 1; mode <= (step.modes > 0 ? std::min(step.modes, 3) : 3); ++mode)
    text += fmt::format("f{0} = {{ quantity = \"frequency\", mode = {0} }}\n", mode);
  return text;
}

class Import final : public Command {
 public:
  Usage usage() override {
    return {
        "import",
        "Write a study that refers to a deck, and list the numbers in it that can vary",
        {{"DECK", &deck_, "A model of Abaqus, CalculiX, Nastran, SubDyn, ElastoDyn or windIO",
          true},
         {"--to", &study_, "The study to write", true},
         {"--case", &case_, "The step or subcase, counted from 1 (default: 1)"},
         {"--vary", &patterns_, "Make inputs of the numbers with this name, in which * is any text",
          false, true},
         {"--spread", &spread_, "The share by which those inputs may fall or rise (default: 0.2)"},
         json_option(json_)}};
  }

  Exit run() override {
    check_output_file("--to", study_, {deck_});
    const auto deck = decks::read_deck(deck_);
    deck.sources.require_supported(std::array{case_ - 1});
    const auto& step =
        deck.cases[within("--case", case_, 1, static_cast<int>(deck.cases.size())) - 1];
    for (const auto& text : deck.notes) note(text);
    if (!write_new_file(study_, study_text(deck, step)))
      throw InputError({study_.string()}, "exists already. Name another file, or remove this one.");

    Json report{{"study", study_.string()}, {"parameters", Json::array()}, {"sets", Json::array()}};
    std::string text;
    for (const auto& [name, nominal, tokens] : deck.sources.parameters()) {
      report["parameters"].push_back({{"name", name}, {"value", nominal}});
      text += fmt::format("{} = {}\n", name, nominal);
    }
    for (const auto& named : deck.sets) report["sets"].push_back(named.first);
    print_either(report,
                 fmt::format("{}{} is written. Any number above can be bound to an input there.\n",
                             text, study_.string()));
    return Exit::done;
  }

 private:
  static constexpr std::size_t most_listed = 40;

  [[nodiscard]] std::string study_text(const decks::Deck& deck, const decks::Case& step) const {
    const double spread = spread_.value_or(0.2);
    if (!(spread > 0 && spread < 1))
      throw InputError({.key = "--spread"}, "must lie between 0 and 1.");
    std::set<int> varied;
    for (const auto& pattern : patterns_)
      for (const int index : decks::parameters_named(deck, pattern, {.key = "--vary"}))
        varied.insert(index);

    std::string inputs, bindings;
    const auto& parameters = deck.sources.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const auto& [name, nominal, tokens] = parameters[index];
      if (!varied.contains(static_cast<int>(index))) {
        if (index < most_listed) bindings += fmt::format("# {} = {}\n", in_quotes(name), nominal);
        continue;
      }
      if (nominal == 0)
        throw InputError(
            {.key = "--vary"},
            "'{}' is zero, so it has no range. Leave it out, and bind it in the study.", name);
      const double reach = spread * std::abs(nominal);
      inputs +=
          fmt::format("[inputs.{}]\nrange = [{:.12g}, {:.12g}]\nnominal = {}\n\n", input_name(name),
                      nominal - reach, nominal + reach, Json(nominal).dump());
      bindings += fmt::format("{} = \"{}\"\n", in_quotes(name), input_name(name));
    }

    const auto units = units_of(deck);
    const auto doubt =
        "The deck's units are not known, so outputs are labelled as SI. If they are mm-t-s or "
        "in-lbf-s, state that as `units`.";
    if (!units) note(doubt);
    return fmt::format(
        "{}\n\n{}[model]\ntype = \"{}\"\ndeck = {}\ncase = {}\n{}\n"
        "# Each of the deck's numbers may be set to a formula of the "
        "inputs.\n[model.bind]\n{}\n[outputs]\n{}{}",
        units ? fmt::format("units = \"{}\"  # As the deck's materials suggest.", units->name())
              : fmt::format("# {}", doubt),
        inputs, decks::type_of(step),
        in_quotes(proximate(deck_, absolute(study_).parent_path()).generic_string()), case_,
        step.duration > 0 ? fmt::format("duration = {}\n", Json(step.duration).dump()) : "",
        bindings, outputs_for(step),
        varied.empty() ? "" : fmt::format("\n[design]\npoints = {}\n", 20 + 10 * varied.size()));
  }

  std::filesystem::path deck_;
  std::filesystem::path study_;
  int case_ = 1;
  std::vector<std::string> patterns_;
  std::optional<double> spread_;
};

}  // namespace

std::unique_ptr<Command> make_import() { return std::make_unique<Import>(); }

}  // namespace fieldcast::cli
