#pragma once

#include "decks/nastran/bulk.hpp"

namespace fieldcast::decks::nastran {

/// Something to refuse, once it is known which cases it matters to.
struct Objection {
  std::string what;
  std::string_view where;
};

/// A command that selects a set of cards, or another subcase.
struct Selection {
  Id id = 0;
  std::string_view where;
};

struct Subcase {
  /// The id that a command selects, or zero.
  [[nodiscard]] Id operator[](const std::string& command) const {
    const auto found = selections.find(command);
    return found == selections.end() ? 0 : found->second.id;
  }

  Id id = 1;
  std::string_view where;
  /// By SPC, MPC, LOAD, METHOD, DLOAD, FREQUENCY, TSTEP, SDAMPING, TEMP(LOAD), TEMP(INIT),
  /// TEMP(MAT), STATSUB, STATSUB(BUCK) and STATSUB(PREL).
  std::map<std::string, Selection> selections;
  bool combines = false;        ///< Whether it is a SUBCOM.
  std::vector<double> factors;  ///< On the subcases just before it.
  std::vector<Objection> objections;
};

/// The executive and case control.
struct Control {
  /// SOL's number where its name is known, and empty if there is no SOL.
  std::string solution;
  std::string_view solution_line;
  std::vector<Subcase> subcases;  ///< At least one, with the commands above them filled in.
  std::vector<Card> parameters, subcase_parameters;  ///< PARAMs above and within the subcases.
};

[[nodiscard]] Control read_control(const Lines& lines, Sources& sources);

}  // namespace fieldcast::decks::nastran
