#pragma once

#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {

/// All that some cards put on a case.
struct Loading {
  Loads loads;
  std::vector<Support> enforced;  ///< By SPCD.
  std::vector<Objection> objections;
};

/// Reads each set of loads or temperatures when a case first selects it.
class LoadSets {
 public:
  explicit LoadSets(Reader& reader);

  /// Adds a set of load cards, or a LOAD that combines some, times `scale`.
  void add(const Selection& set, const Scale& scale, Loading& sum);
  /// Adds the temperatures that a subcase selects, as rises, times `factor`.
  void add_temperatures(const Subcase& subcase, double factor, Loading& sum);

 private:
  const Loading& plain(Id id);
  void add_scaled(const Loading& part, const Scale& scale, std::string_view where, Loading& sum);
  std::vector<double> temperatures(const Selection& set, Loading& sum);

  Reader& reader_;
  std::map<Id, std::vector<Bulk::Entry>> cards_, temperature_cards_;
  std::map<Id, Bulk::Entry> combinations_;
  std::map<Id, Definition> default_temperatures_;
  std::map<Id, Loading> read_;
  std::map<Id, Value> combination_factors_;
};

/// The cards that read_load takes.
inline constexpr std::string_view load_cards =
    "FORCE FORCE1 FORCE2 MOMENT MOMENT1 MOMENT2 SLOAD DAREA PLOAD PLOAD1 PLOAD2 PLOAD4 GRAV RFORCE "
    "SPCD ACCEL ACCEL1 RFORCE1 PLOADX1 PLOADE1 PLOADB3 FORCEAX MOMAX PRESAX";
/// Those that hold temperatures, other than TEMPD.
inline constexpr std::string_view temperature_cards = "TEMP TEMPP1 TEMPP2 TEMPP3 TEMPRB TEMPB3";

/// Adds a card's load at the scale 1, and the `magnitudes` to which it is proportional.
void read_load(Reader& reader, const Card& card, Loading& loading, std::vector<Token>& magnitudes);

/// Fills in a harmonic or transient case, and returns its loads.
[[nodiscard]] Loading read_dynamics(Reader& reader, LoadSets& sets, const Subcase& subcase,
                                    Case& result);

/// The supports of a set of SPC cards, or of none for the id zero, with the permanent ones.
[[nodiscard]] std::vector<Support> read_supports(Reader& reader, const Selection& set);
/// Adds those of an SPC or an SPCD.
void read_held_motions(const Reader& reader, const Card& card, std::vector<Support>& supports);
void read_equations(Reader& reader, const Selection& set);

/// Throws for a `set` of this `kind` that no card defines.
[[noreturn]] void missing_set(const Reader& reader, std::string_view kind, const Selection& set);

}  // namespace fieldcast::decks::nastran
