// The cards that add, replace and remove supports and loads.

#include <utility>

#include "decks/abaqus/history.hpp"

namespace fieldcast::decks::abaqus {
namespace {

using TargetKind = Target::Kind;

constexpr std::string_view flux_keywords = "DFLUX DSFLUX";
constexpr std::string_view exchange_keywords = "FILM SFILM RADIATE SRADIATE";

/// Reads the rows of one card.
class ActionCard {
 public:
  ActionCard(Model& model, History& history, const Card& card)
      : model_(model), history_(history), card_(card), common_{.card = &card} {
    common_.amplitude = amplitude_of("AMPLITUDE");
    if (common_.amplitude) common_.delay = model.option(card, "TIMEDELAY", 0);
    if (card.keyword != "BOUNDARY") {
      card.ignore({"REAL"});
      if (card.has("IMAGINARY") || model.option(card, "LOADCASE", 1) == 2) common_.phase = 90;
    }
    ++history.blocks[card.keyword];
    remove_earlier();
    find_block_factor();
  }

  void read(const Row& row) {
    if (card_.keyword == "BOUNDARY")
      read_support(row);
    else if (card_.keyword == "CLOAD")
      read_force(row);
    else if (card_.keyword == "TEMPERATURE")
      read_temperature(row);
    else if (is_among(card_.keyword, flux_keywords))
      read_flux(row);
    else if (is_among(card_.keyword, exchange_keywords))
      read_exchange(row);
    else
      read_distributed(row);
  }

 private:
  [[nodiscard]] const Amplitude* amplitude_of(std::string_view option) const {
    const auto* name = card_.find(option);
    return name ? &model_.entry_named(history_.amplitudes, model_.top(), name->value, "amplitude")
                       .second
                : nullptr;
  }

  [[nodiscard]] bool governs(const Target& target, const Card& earlier) const {
    const auto kind = target.kind;
    if (target.is_thermal()) return card_.keyword == earlier.keyword;
    if (kind == TargetKind::support) return card_.keyword == "BOUNDARY";
    if (kind == TargetKind::force) return card_.keyword == "CLOAD";
    if (kind == TargetKind::temperature) return card_.keyword == "TEMPERATURE";
    if (!model_.is_abaqus) return is_among(card_.keyword, "DLOAD DSLOAD");
    return card_.keyword == (kind == TargetKind::surface_pressure ? "DSLOAD" : "DLOAD");
  }

  void remove_earlier() {
    model_.allow(card_, "OP", "NEW MOD");
    auto& last = history_.last_step.try_emplace(card_.keyword, -1).first->second;
    const bool is_first = std::exchange(last, card_.step) != card_.step;
    // CalculiX heeds OP only on a step's first card of each kind.
    if (card_.get("OP") != "NEW" || !(is_first || model_.is_abaqus)) return;
    model_.spend(history_.actions.size() / 16, card_.where);
    std::erase_if(history_.actions, [&](const auto& entry) {
      return governs(entry.first, *entry.second[0].card) &&
             entry.second[0].card->step != card_.step;
    });
  }

  /// Whether a row applies to one node or element, rather than to a set.
  static bool is_numbered(const Row& row) {
    return parse_integer(row[0].substr(row[0].rfind('.') + 1)).has_value();
  }

  /// A long list by number is one load to its author, and gets one factor.
  void find_block_factor() {
    constexpr std::size_t most_named = 6;
    if (card_.keyword == "TEMPERATURE") return;
    const std::size_t column =
        card_.keyword == "BOUNDARY" || is_among(card_.keyword, exchange_keywords) ? 3 : 2;
    std::vector<std::string_view> fields;
    Row row;
    for (Rows rows(card_); rows.next(row);)
      if (is_numbered(row) && parse_number(row[column]).value_or(0) != 0 &&
          !is_among(name_of(row[1]), "GRAV CENTRIF"))
        fields.push_back(row[column]);
    if (fields.size() > most_named)
      block_factor_ = model_.parameter(
          fmt::format("{} BLOCK {}", card_.keyword, history_.blocks[card_.keyword]), 1, fields);
  }

  Action action_of(const Row& row, std::size_t column) {
    Action action = common_;
    action.size = model_.number(row[column], 0);
    if (action.size == 0) return action;
    if (block_factor_ && is_numbered(row)) {
      action.factor = *block_factor_;
      return action;
    }
    action.size = 1;
    action.factor = model_.parameter(
        fmt::format("{} {} {}", card_.keyword, name_of(row[0]), name_of(row[1])), row[column]);
    return action;
  }

  /// Loads add within a step, and replace those of earlier steps.
  void add(const Target& target, const Action& action) {
    auto& list = history_.actions[target];
    if (target.kind == TargetKind::support || target.kind == TargetKind::temperature ||
        target.kind == TargetKind::held_temperature ||
        (!list.empty() && list[0].card->step != card_.step))
      list.clear();
    // CalculiX keeps one amplitude for each target, which is the last that was given.
    if (!model_.is_abaqus && !list.empty() && list.back().card != &card_) {
      model_.spend(list.size(), card_.where);
      for (auto& earlier : list)
        if (earlier.phase == action.phase) {
          earlier.amplitude = action.amplitude;
          earlier.delay = action.delay;
        }
    }
    list.push_back(action);
  }

  void read_support(const Row& row) {
    static const std::map<std::string, Motions> kinds{
        {"ENCASTRE", 0b111111}, {"PINNED", 0b000111}, {"XSYMM", 0b110001},  {"YSYMM", 0b101010},
        {"ZSYMM", 0b011100},    {"XASYMM", 0b001110}, {"YASYMM", 0b010101}, {"ZASYMM", 0b100011}};
    Motions motions;
    if (const auto kind = kinds.find(name_of(row[1])); kind != kinds.end()) {
      motions = kind->second;
    } else {
      const auto first = model_.integer(row[1]);
      const auto last = row[2].empty() ? first : model_.integer(row[2]);
      if (last < first && last != 0)
        model_.fail(row.text, "has its last degree of freedom before its first. Swap them.");
      if (model_.has_heat_step && first == last && (first == 0 || first == 11))
        return card_.has("FIXED") ? model_.refuse(card_, ", FIXED on a temperature", row.text)
                                  : read_held_temperature(row);
      if (first == 0 || std::max(first, last) > 6)
        return model_.refuse(card_, " on a degree of freedom other than 1 to 6", row.text);
      for (auto motion = first; motion <= std::max(first, last); ++motion) motions.set(motion - 1);
    }
    const bool stays = card_.has("FIXED");
    const auto action = stays ? Action{.size = 0, .card = &card_} : action_of(row, 3);
    if (stays && history_.has_moved)
      return model_.refuse(card_, ", FIXED after the model has moved", row.text);
    for (const int node : model_.nodes_named(model_.top(), row[0]))
      for (int motion = 0; motion < 6; ++motion)
        if (const auto held = model_.freedom(node, motion); motions[motion])
          add({TargetKind::support, held.node, held.motion}, action);
  }

  void read_held_temperature(const Row& row) {
    const auto action = action_of(row, 3);
    for (const int node : model_.nodes_named(model_.top(), row[0]))
      add({TargetKind::held_temperature, node}, action);
  }

  /// The faces of solids that a row names: a surface's under the label `letter`, or some elements'
  /// under that letter and a number. Anything else is refused.
  std::vector<Side> sides_of(const Row& row, char letter) {
    const auto label = name_of(row[1]);
    std::vector<Side> sides;
    bool is_known = label.starts_with(letter) && label.size() <= 2;
    if (is_known && label.size() == 1) {
      const auto& surface =
          model_.entry_named(model_.surfaces, model_.top(), row[0], "surface").second;
      model_.spend(surface.sides.size(), row.text);
      sides = surface.sides;
      is_known = surface.nodes.empty();
    } else if (is_known) {
      for (const int item : model_.items_named(model_.top(), row[0]))
        sides.push_back({item, label[1] - '1'});
    }
    const auto is_on_a_solid = [&](const Side& side) {
      const auto& type = *model_.items[side.item].type;
      return type.family == Family::solid && side.face >= 0 &&
             side.face < std::ssize(faces_of(type.topology));
    };
    if (is_known && std::ranges::all_of(sides, is_on_a_solid)) return sides;
    model_.refuse(card_, " of the type " + label, row.text);
    return {};
  }

  void read_flux(const Row& row) {
    if (card_.keyword == "DFLUX" && name_of(row[1]) == "BF") {
      const auto action = action_of(row, 2);
      for (const int item : model_.items_named(model_.top(), row[0]))
        if (model_.items[item].element >= 0) add({TargetKind::source, item}, action);
      return;
    }
    const auto sides = sides_of(row, 'S');
    if (sides.empty()) return;
    const auto action = action_of(row, 2);
    const auto kind = card_.keyword == "DSFLUX" ? TargetKind::surface_flux : TargetKind::flux;
    for (const auto& side : sides) add({kind, side.item, side.face}, action);
  }

  /// A card's AMPLITUDE scales the ambient temperature.
  void read_exchange(const Row& row) {
    const bool radiates = card_.keyword.ends_with("RADIATE");
    const auto sides = sides_of(row, radiates ? 'R' : 'F');
    if (sides.empty()) return;
    if (!parse_number(row[3])) return model_.refuse(card_, " without a coefficient", row.text);
    auto coefficient = action_of(row, 3);
    coefficient.amplitude = amplitude_of(radiates ? "RADIATIONAMPLITUDE" : "FILMAMPLITUDE");
    coefficient.delay = 0;
    Action ambient = common_;
    ambient.factor = model_.number(row[2], 0);
    if (!is_numbered(row) && !ambient.factor.is_zero())
      ambient.factor = model_.parameter(
          fmt::format("{} {} {} SINK", card_.keyword, name_of(row[0]), name_of(row[1])), row[2]);
    for (const auto& [item, face] : sides) {
      auto& known =
          history_.actions[{radiates ? TargetKind::emissivity : TargetKind::film, item, face}];
      if (!known.empty() &&
          (known[0].card->step == card_.step || known[0].card->keyword != card_.keyword))
        model_.refuse(card_, " twice on one face", row.text);
      known = {coefficient};
      history_.actions[{radiates ? TargetKind::radiation_ambient : TargetKind::film_ambient, item,
                        face}] = {ambient};
    }
  }

  void read_force(const Row& row) {
    if (const auto freedom = model_.integer(row[1]); freedom == 0 || freedom > 6)
      return model_.refuse(card_, " on a degree of freedom other than 1 to 6", row.text);
    const auto action = action_of(row, 2);
    for (const int node : model_.nodes_named(model_.top(), row[0])) {
      const auto loaded = model_.freedom(node, model_.motion(row[1]));
      add({TargetKind::force, loaded.node, loaded.motion}, action);
    }
  }

  void read_temperature(const Row& row) {
    Action action = common_;
    action.size = model_.number(row[1], 0);
    for (std::size_t i = 2; i < row.size(); ++i)
      if (model_.number(row[i], 0) != 0) return model_.refuse(card_, " with a gradient", row.text);
    for (const int node : model_.nodes_named(model_.top(), row[0]))
      add({TargetKind::temperature, node}, action);
  }

  void read_body_load(const Row& row, const std::string& label) {
    const bool spins = label == "CENTRIF";
    Action action = common_;
    // It must act on the whole model, so its sets have no place in its name.
    action.factor = model_.parameter("DLOAD " + label, row[2]);
    action.region = row[0];
    action.direction = normalized(model_.triple(row, spins ? 6 : 3));
    if (spins) action.through = model_.triple(row, 3);
    if (!(norm(action.direction) > 0) && action.factor.number() != 0)
      model_.fail(row.text, "{} has no direction. Give its three components.", label);
    // CalculiX keeps a set's gravity in one direction when a later step gives another.
    const Triple key = spins || model_.is_abaqus ? Triple{} : action.direction;
    const int region =
        history_.regions.try_emplace({name_of(row[0]), key}, history_.regions.size()).first->second;
    add({spins ? TargetKind::spin : TargetKind::gravity, region}, action);
  }

  void read_surface_pressure(const Row& row) {
    const auto& surface =
        model_.entry_named(model_.surfaces, model_.top(), row[0], "surface").second;
    if (!surface.nodes.empty()) return model_.refuse(card_, " on edges or nodes", row.text);
    model_.spend(surface.sides.size(), row.text);
    const auto action = action_of(row, 2);
    const auto kind = model_.is_abaqus ? TargetKind::surface_pressure : TargetKind::pressure;
    for (const auto& side : surface.sides) add({kind, side.item, side.face}, action);
  }

  void read_distributed(const Row& row) {
    const auto label = name_of(row[1]);
    if (is_among(label, "GRAV CENTRIF")) return read_body_load(row, label);
    const auto refuse = [&] { model_.refuse(card_, " of the type " + label, row.text); };
    if (!is_among(label, "P P1 P2 P3 P4 P5 P6 PX PY PZ")) return refuse();
    if (card_.keyword == "DSLOAD" && label == "P") return read_surface_pressure(row);
    const auto action = action_of(row, 2);
    const int face = label.back() - '1', axis = label.back() - 'X';
    for (const int item : model_.items_named(model_.top(), row[0])) {
      const auto& type = *model_.items[item].type;
      if (type.family == Family::solid && face < std::ssize(faces_of(type.topology)))
        add({TargetKind::pressure, item, face}, action);
      else if (type.family == Family::shell && is_among(label, "P P1 P2"))
        // In both programs it acts along the normal, and so presses on the negative side.
        add({TargetKind::pressure, item, Side::negative}, action);
      else if (type.family == Family::beam && axis >= 0)
        add({TargetKind::line, item, axis}, action);
      else if (type.family != Family::unsupported)
        return refuse();
    }
  }

  Model& model_;
  History& history_;
  const Card& card_;
  Action common_;
  std::optional<Value> block_factor_;
};

}  // namespace

bool read_actions(Model& model, History& history, const Card& card) {
  if (!is_among(card.keyword, "BOUNDARY CLOAD DLOAD DSLOAD TEMPERATURE") &&
      !(model.has_heat_step &&
        (is_among(card.keyword, flux_keywords) || is_among(card.keyword, exchange_keywords))))
    return false;
  card.used = true;
  if (card.keyword == "BOUNDARY") model.allow(card, "TYPE", "DISPLACEMENT");
  ActionCard reader(model, history, card);
  Row row;
  for (Rows rows(card); rows.next(row);) reader.read(row);
  return true;
}

}  // namespace fieldcast::decks::abaqus
