#pragma once

#include "decks/abaqus/model.hpp"

/// The supports and loads in force, as the steps of a deck change them.
namespace fieldcast::decks::abaqus {

struct Amplitude {
  [[nodiscard]] double at(double time) const;

  Curve points;  ///< None if its definition is not supported.
  bool in_total_time = false;
};

/// One load or prescribed value, of the magnitude `size` times `factor`.
struct Action {
  double size = 1;
  Value factor = 1;
  const Amplitude* amplitude = nullptr;
  double delay = 0, phase = 0;
  const Card* card = nullptr;
  Triple direction{}, through{};  ///< Of gravity or spin.
  std::string_view region;        ///< Of the same. It is empty for the whole model.
};

/// What an action applies to. A later step replaces the actions that have the same target.
struct Target {
  /// Those from `held_temperature` on act only in heat steps.
  enum class Kind {
    support,
    force,
    pressure,
    surface_pressure,
    line,
    gravity,
    spin,
    temperature,
    held_temperature,
    flux,
    surface_flux,
    source,
    film,
    film_ambient,
    emissivity,
    radiation_ambient
  };
  [[nodiscard]] bool is_thermal() const { return kind >= Kind::held_temperature; }

  Kind kind{};
  int index = 0;  ///< A node, an item, or a number for a region.
  int part = 0;   ///< A motion or a face.
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the implied comparison with 0.
  friend auto operator<=>(const Target&, const Target&) = default;
};

using Actions = std::map<Target, std::vector<Action>>;

struct History {
  Actions actions;
  std::map<std::string, Amplitude> amplitudes;
  std::map<std::pair<std::string, std::array<double, 3>>, int> regions;
  std::map<std::string, int> blocks;     ///< How many cards of each keyword have been read.
  std::map<std::string, int> last_step;  ///< In which each keyword last stood.
  bool has_moved = false;                ///< Whether an earlier step has deformed the model.
};

/// When a step runs, and how its amplitudes are to be taken.
struct Timing {
  int step = 0;
  Case::Kind kind = Case::Kind::statics;
  double start = 0, period = 1;
  bool ramps = false;  ///< Whether a transient's loads without an amplitude grow from zero.
};

void read_amplitudes(Model& model, History& history);
/// Applies a card of supports or loads, or returns false if it is something else.
bool read_actions(Model& model, History& history, const Card& card);
[[nodiscard]] std::vector<Support> supports_in_force(Model& model, const Actions& actions,
                                                     const Timing& timing);
[[nodiscard]] Loads loads_in_force(Model& model, const Actions& actions, const Timing& timing);
[[nodiscard]] HeatLoads heat_in_force(Model& model, const Actions& actions, const Timing& timing);
/// Keeps what an amplitude in step time has reached at the end of a step.
void freeze_amplitudes(Actions& actions, const Timing& timing);

}  // namespace fieldcast::decks::abaqus
