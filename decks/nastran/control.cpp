#include "decks/nastran/control.hpp"

#include <algorithm>

namespace fieldcast::decks::nastran {
namespace {

/// Commands that ask for output, or that tune a solver, by their first four letters.
constexpr std::string_view harmless_commands =
    "ACCE AUTO BCRE BGRE BOUT CSCA DATA DEBU DESG DESO DESS DISP DRSP DSAP ECHO EDE EKE ELDA ELFO "
    "ELSD ELST ELSU ENTH ESE FLUX FORC GPFO GPKE GPSD GPST GROU LABE LINE MAXL MAXM MEFF MODA MPCF "
    "MPFA NLPA NLST OFRE OLOA OMOD OTEM OTIM OUTP PAGE PLOT PLST POST PRES RESV RIGI SACC SDIS "
    "SEAL "
    "SET SETS STIT SMET SPCF STRA STRE STRF SUBT SURF SVEC SVEL THER THST TITL VECT VELO VOLU WEIG "
    "XYPL XYPR";

struct Command {
  explicit Command(std::string_view line) : where(line), text(capitals(trimmed(line))) {
    const auto end = std::min(text.find_first_of(" \t=(,*"), text.size());
    name = text.substr(0, end);
    auto rest = trimmed(std::string_view(text).substr(end));
    if (const auto close = rest.find(')'); rest.starts_with('(') && close != rest.npos) {
      option = trimmed(rest.substr(1, close - 1));
      rest = trimmed(rest.substr(close + 1));
    }
    value = trimmed(rest.substr(rest.starts_with('=') ? 1 : 0));
  }
  /// Any command may be cut to four letters.
  [[nodiscard]] bool is(std::string_view full) const {
    return full.starts_with(name) && name.size() >= std::min<std::size_t>(4, full.size());
  }
  [[nodiscard]] Id id(const Sources& sources) const {
    if (const auto number = to_integer(value); number && *number >= 0) return *number;
    throw InputError(sources.place(where), "{} needs an id, but has '{}'. Write it as {} = 1.",
                     name, value.substr(0, 40), name);
  }

  std::string_view where;
  std::string text, name, option, value;
};

void read_solution(const Command& command, Control& control) {
  const auto name = command.value.substr(0, command.value.find_first_of(" \t,"));
  control.solution = name.empty() ? "without a number" : name.substr(0, 20);
  control.solution_line = command.where;
  for (const auto* names :
       {"101 1 24 SESTATIC SESTATICS STATIC STATICS", "103 3 SEMODES MODES MODAL NORMAL",
        "105 5 SEBUCKL BUCKLING", "108 SEDFREQ", "109 SEDTRAN", "111 SEMFREQ", "112 SEMTRAN"})
    if (is_among(name, names)) control.solution.assign(names, 3);
}

void read_executive(std::string_view line, Control& control, Sources& sources) {
  const Command command(line);
  const auto has = [&](const char* word) { return command.text.find(word) != std::string::npos; };
  if (command.name == "SOL") read_solution(command, control);
  if (is_among(command.name, "ALTER MALTER RFALTER COMPILE RESTART"))
    sources.refuse(command.name, line);
  if (is_among(command.name, "NASTRAN APP"))
    for (const auto* word : {"HEAT", "CORDM", "DMAP"})
      if (has(word)) sources.refuse(fmt::format("{} {}", command.name, word), line);
}

/// The keys in Subcase::selections that a command sets.
std::vector<std::string> selected_by(const Command& command) {
  for (const auto* name :
       {"SPC", "MPC", "LOAD", "METHOD", "DLOAD", "FREQUENCY", "TSTEP", "SDAMPING"})
    if (command.is(name) && (command.option.empty() || command.option.starts_with("STRU")))
      return {name};
  const auto option = command.option.substr(0, 4);
  if (command.is("TEMPERATURE")) {
    if (option.empty() || option == "BOTH") return {"TEMP(LOAD)", "TEMP(MAT)"};
    if (option.starts_with("MAT")) return {"TEMP(MAT)"};
    if (is_among(option, "LOAD INIT")) return {"TEMP(" + option + ")"};
  }
  if (command.is("STATSUB")) {
    if (option.empty()) return {"STATSUB"};
    if (is_among(option, "BUCK PREL")) return {"STATSUB(" + option + ")"};
  }
  return {};
}

void read_factors(std::string_view list, const Command& command, Subcase& subcase,
                  const Sources& sources) {
  while (!list.empty()) {
    const auto item = list.substr(0, list.find_first_of(", \t"));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (item.empty()) continue;
    const auto factor = to_real(item);
    if (!factor)
      throw InputError(sources.place(command.where), "SUBSEQ has '{}'. Give only numbers.",
                       item.substr(0, 40));
    subcase.factors.push_back(*factor);
  }
}

bool is_harmless(const Command& command, const std::string& solution) {
  if (command.is("ANALYSIS"))
    return solution == "103" ? command.value.starts_with("MODE")
                             : command.value.starts_with("STAT") ||
                                   (solution == "105" && command.value.starts_with("BUCK"));
  if (command.name == "MODES" || is_among(command.value, "ALL NONE")) return true;
  return is_among(command.name.substr(0, 4), harmless_commands);
}

}  // namespace

Control read_control(const Lines& lines, Sources& sources) {
  constexpr std::size_t most_subcases = 10000;
  Control control;
  for (const auto line : lines.executive) read_executive(line, control, sources);

  Subcase defaults;
  defaults.where = control.solution_line;
  bool runs_on = false, in_factors = false;
  for (const auto line : lines.case_control) {
    const Command command(line);
    auto& subcase = control.subcases.empty() ? defaults : control.subcases.back();
    const bool is_continuation = runs_on && command.text.find('=') == std::string::npos;
    // A comma at the end of a title is only punctuation.
    runs_on = command.text.ends_with(',') &&
              !is_among(command.name.substr(0, 4), "TITL SUBT LABE") && command.name != "PARAM";
    if (is_continuation) {
      if (in_factors) read_factors(command.text, command, subcase, sources);
      continue;
    }
    in_factors = command.is("SUBSEQ");
    if (command.is("OUTPUT") && !command.option.empty()) break;  // Only plots may follow.

    if (command.is("SUBCASE") || command.is("SUBCOM") ||
        is_among(command.name, "SYM SYMCOM REPCASE")) {
      if (control.subcases.size() == most_subcases)
        throw InputError(sources.place(line), "passes the limit of {} subcases. Divide the deck.",
                         most_subcases);
      auto& added = control.subcases.emplace_back(
          Subcase{command.id(sources), line, defaults.selections, !command.is("SUBCASE")});
      if (!command.name.starts_with("SUBC")) added.objections.push_back({command.name, line});
    } else if (in_factors) {
      read_factors(command.value, command, subcase, sources);
    } else if (command.name == "SOL") {
      read_solution(command, control);
    } else if (command.name == "PARAM") {
      // Here its fields need no columns.
      auto& card = (control.subcases.empty() ? control.parameters : control.subcase_parameters)
                       .emplace_back(sources);
      card.start("PARAM", line);
      card.append_words(trimmed(line).substr(5));
    } else if (const auto keys = selected_by(command); !keys.empty()) {
      for (const auto& key : keys) subcase.selections[key] = {command.id(sources), line};
    } else if (!is_harmless(command, control.solution) && !is_among(command.name, "ID TIME DIAG")) {
      const auto what = command.is("ANALYSIS") ? command.text : command.name;
      const auto label = fmt::format("{} in case control", what.substr(0, 30));
      if (control.subcases.empty())
        sources.refuse(label, line);
      else
        subcase.objections.push_back({label, line});
    }
  }
  if (control.subcases.empty()) control.subcases.push_back(defaults);
  return control;
}

}  // namespace fieldcast::decks::nastran
