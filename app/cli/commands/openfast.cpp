#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/command.hpp"
#include "app/pipeline/field_model.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "decks/readers.hpp"
#include "decks/wind/exports.hpp"

namespace fieldcast::cli {
namespace {

/// A command that writes a file for OpenFAST from a modal study or a deck.
class OpenFastCommand : public Command {
 protected:
  [[nodiscard]] std::vector<Option> around(std::vector<Option> own) {
    own.insert(own.begin(), {"STUDY", &study_, "A modal study, or a deck", true});
    own.insert(own.end(),
               {{"--to", &file_, "The file to write", true},
                set_option(assignments_),
                {"--model", &model_, "An updated model to take the nominal values from"}});
    return with_store_and_json(std::move(own));
  }

  /// Gives the worker an order of some `kind`, at the chosen inputs.
  [[nodiscard]] Json ask(const char* kind, Json order) const {
    const Json of_deck{{"name", "deck"},
                       {"model", {{"deck", study_.filename().string()}, {"type", "modal"}}}};
    auto plan = decks::is_deck(study_) ? app::Plan(study_, of_deck.dump()) : app::Plan(study_);
    app::adopt_field_model(plan, store_, model_, note);
    order["inputs"] = input_values(plan.study.inputs, assignments_);
    return app::WorkerPool(plan, {.together = true}, note).ask_all({{kind, std::move(order)}});
  }

  std::filesystem::path study_, file_;

 private:
  std::vector<std::string> assignments_;
  std::string model_ = "none";
};

class TowerModes final : public OpenFastCommand {
 public:
  Usage usage() override {
    return {
        "tower-modes", "Write a tower's mode shapes into a copy of an ElastoDyn tower file",
        around({{"--elastodyn", &original_, "The tower file to copy", true},
                {"--base", &base_, "The height of the tower's base (default: the model's lowest)"},
                {"--top", &top_, "The height of its top (default: the model's highest)"}})};
  }

  Exit run() override {
    check_output_file("--to", file_, {study_, original_});
    Json order = Json::object();
    if (base_) order["base"] = *base_;
    if (top_) order["top"] = *top_;
    Json result = ask("tower_modes", order);
    write_file(file_, decks::wind::with_tower_modes(original_, result.at("modes")));
    result["file"] = file_.string();
    auto text = fmt::format("The tower reaches from z = {:g} to {:g}.\n",
                            result["base"].get<double>(), result["top"].get<double>());
    for (const auto& mode : result["modes"])
      text += fmt::format("{} is mode {}, at {:.5g} Hz.\n", mode["name"].get<std::string>(),
                          mode["mode"].dump(), mode["frequency"].get<double>());
    print_either(result, fmt::format("{}Wrote {}\n", text, file_.string()));
    return Exit::done;
  }

 private:
  std::filesystem::path original_;
  std::optional<double> base_, top_;
};

class Superelement final : public OpenFastCommand {
 public:
  Usage usage() override {
    return {"superelement", "Write a substructure as a Craig-Bampton superelement for OpenFAST",
            around({{"--at", &at_, "X Y Z of ElastoDyn's platform reference point", true},
                    {"--interface", &interface_,
                     "The group that carries the tower (default: interface)"},
                    {"--modes", &modes_, "The number of fixed-interface modes (default: 12)"}})};
  }

  Exit run() override {
    check_output_file("--to", file_, {study_});
    Json result = ask(
        "superelement",
        {{"interface", interface_}, {"at", point()}, {"modes", within("--modes", modes_, 0, 100)}});
    write_file(file_, decks::wind::superelement_file(result));
    result["file"] = file_.string();
    if (std::ranges::all_of(result["damping"].back(), [](const Json& term) { return term == 0; }))
      note(
          "The model has no damping, so the superelement has none. A study can give "
          "model.damping.");
    std::string text;
    for (const auto* key : {"fixed_interface_frequencies", "frequencies", "full_frequencies"})
      text +=
          fmt::format("{}: {:.6g}\n", key, fmt::join(result[key].get<std::vector<double>>(), " "));
    print_either(result, fmt::format("{}Wrote {}\n", text, file_.string()));
    return Exit::done;
  }

 private:
  [[nodiscard]] std::vector<double> point() const {
    std::vector<double> coordinates(at_.size());
    std::ranges::transform(at_, coordinates.begin(),
                           [](const auto& text) { return parse_number(text).value_or(NAN); });
    if (at_.size() != 3 ||
        !std::ranges::all_of(coordinates, [](double x) { return std::isfinite(x); }))
      throw InputError({.key = "--at"}, "needs three numbers, as in --at 0 0 18.15.");
    return coordinates;
  }

  std::vector<std::string> at_;
  std::string interface_ = "interface";
  int modes_ = 12;
};

}  // namespace

std::unique_ptr<Command> make_tower_modes() { return std::make_unique<TowerModes>(); }
std::unique_ptr<Command> make_superelement() { return std::make_unique<Superelement>(); }

}  // namespace fieldcast::cli
