#include <algorithm>

#include "decks/nastran/loads.hpp"

namespace fieldcast::decks::nastran {
namespace {

class CaseReader {
 public:
  explicit CaseReader(Reader& reader)
      : reader_(reader),
        control_(reader.control),
        subcases_(reader.control.subcases),
        sets_(reader),
        methods_(reader.bulk.index("EIGRL EIGR EIGB")) {
    if (control_.solution.empty()) infer_solution();
    // One subcase that has both a load and a method stands for both steps of buckling.
    if (control_.solution == "105" && subcases_.size() == 1) {
      subcases_.push_back(subcases_[0]);
      subcases_[0].selections.erase("METHOD");
    }
    for (const auto& subcase : subcases_)
      for (const auto* command : {"STATSUB", "STATSUB(BUCK)", "STATSUB(PREL)"})
        if (subcase[command] != 0) preloads_.insert(subcase[command]);
  }

  void read() {
    if (is_among(control_.solution, "103 105") && !bare_ &&
        std::ranges::all_of(subcases_, [&](const Subcase& s) { return is_static(s); }))
      throw InputError(reader_.deck.sources.place(control_.solution_line),
                       "SOL {} has no subcase that selects a METHOD. Add one, with its EIGRL.",
                       control_.solution);
    const bool supported = is_among(control_.solution, "101 103 105 108 109 111 112");
    if (supported) read_equations(reader_, selection(subcases_[0], "MPC"));
    for (const auto& subcase : subcases_) {
      Case result{.name = fmt::format("{} {}", subcase.combines ? "SUBCOM" : "SUBCASE", subcase.id),
                  .where = subcase.where};
      objections_ = subcase.objections;
      if (supported) {
        fill(subcase, result);
      } else {
        result.kind = Case::Kind::unsupported;
        objections_.push_back({"SOL " + control_.solution, control_.solution_line});
      }
      reader_.spend(objections_.size(), subcase.where);
      for (const auto& [what, where] : objections_)
        reader_.deck.sources.refuse(what, where, static_cast<int>(reader_.deck.cases.size()));
      reader_.deck.cases.push_back(std::move(result));
    }
  }

 private:
  static Selection selection(const Subcase& subcase, const std::string& command) {
    return subcase[command] == 0 ? Selection{0, subcase.where} : subcase.selections.at(command);
  }

  void infer_solution() {
    const auto any_has = [&](const std::string& command) {
      return std::ranges::any_of(subcases_, [&](const Subcase& s) { return s[command] != 0; });
    };
    const bool loaded = any_has("LOAD") || any_has("TEMP(LOAD)");
    control_.solution = loaded && !any_has("METHOD") ? "101" : "103";
    bare_ = !loaded && !any_has("METHOD");
    if (!bare_) return;
    reader_.note("The deck has no solution of its own, so its ten lowest modes are found.");
    for (const std::string kind : {"SPC", "MPC"}) {
      if (any_has(kind)) continue;
      auto sets = reader_.bulk.sets(fmt::format("{}ADD", kind));
      if (sets.empty()) sets = reader_.bulk.sets(fmt::format("{0} {0}1", kind));
      if (sets.size() > 1)
        reader_.note(fmt::format("None of its {} sets is applied, as nothing selects one.", kind));
      if (sets.size() != 1) continue;
      const auto& [id, entries] = *sets.begin();
      for (auto& subcase : subcases_)
        subcase.selections[kind] = {id, reader_.bulk.card(entries[0]).where()};
    }
  }

  [[nodiscard]] bool is_static(const Subcase& subcase) const {
    if (control_.solution == "101") return true;
    if (bare_ || !is_among(control_.solution, "103 105")) return preloads_.contains(subcase.id);
    return subcase["METHOD"] == 0 || preloads_.contains(subcase.id) ||
           (control_.solution == "105" && preloads_.empty() && &subcase == subcases_.data());
  }

  const std::vector<Support>& supports_of(const Subcase& subcase) {
    const auto [found, is_new] = supports_.try_emplace(subcase["SPC"]);
    if (is_new) found->second = read_supports(reader_, selection(subcase, "SPC"));
    reader_.spend(found->second.size(), subcase.where);
    return found->second;
  }

  /// Adds a static subcase's loads to `sum`, and its held values to `supports`, times `factor`.
  void add_static(const Subcase& subcase, double factor, Loading& sum,
                  std::vector<Support>& supports) {
    if (subcase["LOAD"] != 0) sets_.add(selection(subcase, "LOAD"), {factor}, sum);
    sets_.add_temperatures(subcase, factor, sum);
    auto held = supports_of(subcase);
    for (auto& support : held) support.value = support.value * factor;
    const auto key = [](const Support& support) { return std::pair(support.node, support.motion); };
    for (const auto& enforced : sum.enforced) {
      const auto found = std::ranges::lower_bound(held, key(enforced), {}, key);
      if (found == held.end() || key(*found) != key(enforced))
        throw InputError(reader_.deck.sources.place(selection(subcase, "LOAD").where),
                         "selects an SPCD on a motion of the point {} that no SPC holds. Add one.",
                         reader_.deck.nodes[enforced.node].number);
      found->value = enforced.value;
    }
    sum.enforced.clear();
    if (!std::ranges::equal(held, supports, {}, key, key))
      return objections_.push_back(
          {"a subcase that rests on one with other supports", subcase.where});
    for (std::size_t i = 0; i < held.size(); ++i)
      supports[i].value = supports[i].value + held[i].value;
  }

  Loads static_loads(const Subcase& subcase, std::vector<Support>& supports) {
    Loading sum;
    if (subcase.combines) {
      // Its factors end with that of the latest plain subcase.
      auto factor = subcase.factors.rbegin();
      for (const auto* part = &subcase;
           part != subcases_.data() && factor != subcase.factors.rend();)
        if (!(--part)->combines && *factor++ != 0) add_static(*part, factor[-1], sum, supports);
      if (factor != subcase.factors.rend() || (subcase.factors.empty() && objections_.empty()))
        throw InputError(
            reader_.deck.sources.place(subcase.where),
            "SUBCOM needs a SUBSEQ with one factor for each subcase that it combines.");
    } else {
      add_static(subcase, 1, sum, supports);
    }
    return accepted(std::move(sum));
  }

  Loads accepted(Loading loading) {
    objections_.insert(objections_.end(), loading.objections.begin(), loading.objections.end());
    return std::move(loading.loads);
  }

  [[nodiscard]] const Subcase& static_subcase(const Selection& named) const {
    for (const auto& subcase : subcases_)
      if (is_static(subcase) && (named.id == 0 || subcase.id == named.id)) return subcase;
    throw InputError(reader_.deck.sources.place(named.where),
                     "needs a static subcase that is missing. Add it, or correct STATSUB.");
  }

  void read_method(const Selection& method, Case& result) {
    if (!methods_.contains(method.id)) missing_set(reader_, "METHOD", method);
    const auto card = reader_.bulk.card(methods_.at(method.id));
    const bool lanczos = card.name() == "EIGRL";
    const int at = lanczos ? 2 : 3;
    Id count = card.integer(lanczos ? 4 : 6, 0);
    if (count == 0 && !lanczos && card.word(2) == "INV") count = 3 * card.integer(5, 0);
    // The methods that find every root take a count in place of a range.
    const auto name = lanczos ? "" : card.word(2);
    if (count == 0 || !(name.ends_with("GIV") || name.ends_with("HOU"))) {
      result.band[0] = std::max(card.real(at), 0.0);
      if (card.real(at + 1) != 0) result.band[1] = card.real(at + 1);
    }
    if (count < 0 || count > 1'000'000) card.fail(lanczos ? 4 : 6, "a count up to a million");
    result.modes = count == 0 && result.band[1] == HUGE_VAL ? 1 : static_cast<int>(count);
    if (result.band[1] <= result.band[0])
      objections_.push_back(objection_to(card, "without a positive range"));
    for (int field = 9, last = card.last(); lanczos && field <= last; ++field)
      if (is_among(card.word(field).substr(0, 2), "V1 V2 ND"))
        objections_.push_back(objection_to(card, "with its range on a continuation"));
    if (result.kind == Case::Kind::buckling && card.real(at, -1) < 0)
      reader_.note("Nastran also lists negative load factors, which are left out here.");
  }

  void fill(const Subcase& subcase, Case& result) {
    const auto& solution = control_.solution;
    result.supports = supports_of(subcase);
    for (auto& support : result.supports) support.value = 0;
    const auto* preload =
        solution == "105" || subcase["STATSUB"] == 0 ? "STATSUB(PREL)" : "STATSUB";

    if (is_static(subcase)) {
      result.loads = static_loads(subcase, result.supports);
      // A STATSUB above the subcases also reaches the one that it names.
      if (subcase[preload] != 0 && subcase[preload] != subcase.id)
        objections_.push_back({"STATSUB in a static subcase", selection(subcase, preload).where});
    } else {
      if (subcase.combines) objections_.push_back({"SUBCOM outside statics", subcase.where});
      if (subcase[preload] != 0) {
        auto supports = result.supports;
        result.preload = static_loads(static_subcase(selection(subcase, preload)), supports);
        if (is_among(solution, "109 112") ||
            std::ranges::any_of(supports, [](const Support& s) { return !s.value.is_zero(); }))
          objections_.push_back({"STATSUB in a transient, or of an enforced motion",
                                 selection(subcase, preload).where});
      }
      fill_other_than_statics(subcase, result);
    }
    if (subcase["MPC"] != subcases_[0]["MPC"])
      objections_.push_back({"an MPC set other than the first subcase's", subcase.where});
    object_where_it_matters(subcase, result);
  }

  void fill_other_than_statics(const Subcase& subcase, Case& result) {
    const auto& solution = control_.solution;
    if (solution == "103") {
      result.kind = Case::Kind::modes;
      result.modes = 10;
      if (!bare_) read_method(selection(subcase, "METHOD"), result);
    } else if (solution == "105") {
      result.kind = Case::Kind::buckling;
      read_method(selection(subcase, "METHOD"), result);
      const auto named = selection(subcase, subcase["STATSUB"] != 0 ? "STATSUB" : "STATSUB(BUCK)");
      result.loads = static_loads(static_subcase(named), result.supports);
    } else {
      result.kind = is_among(solution, "108 111") ? Case::Kind::harmonic : Case::Kind::transient;
      result.loads = accepted(read_dynamics(reader_, sets_, subcase, result));
    }
  }

  void object_where_it_matters(const Subcase& subcase, const Case& result) {
    using enum Case::Kind;
    const auto consider = [&](Concern concern, bool matters) {
      const auto& list = reader_.objections[concern];
      if (matters) objections_.insert(objections_.end(), list.begin(), list.end());
    };
    const bool dynamic = result.kind == harmonic || result.kind == transient;
    bool weighs = false, heated = false;
    for (const auto* loads : {&result.loads, &result.preload}) {
      weighs = weighs || !loads->gravity.empty() || loads->spin;
      heated = heated || !loads->temperatures.empty();
    }
    if ((result.kind == buckling && !result.loads.pressures.empty()) ||
        !result.preload.pressures.empty())
      reader_.note("Some Nastrans add the stiffness of a pressure that follows the surface.");
    consider(Concern::mass, weighs || dynamic || result.kind == modes);
    consider(Concern::weight, weighs);
    consider(Concern::heat, heated);
    consider(Concern::material_temperature,
             subcase["TEMP(MAT)"] != 0 || subcase["TEMP(INIT)"] != 0);
    consider(Concern::dynamics, dynamic);
    consider(Concern::harmonic, result.kind == harmonic);
    consider(Concern::eigenvalues, result.kind != statics);
    consider(Concern::statics,
             result.kind == statics || result.kind == buckling || !preloads_.empty());
  }

  Reader& reader_;
  Control& control_;
  std::vector<Subcase>& subcases_;
  LoadSets sets_;
  std::map<Id, Bulk::Entry> methods_;
  std::map<Id, std::vector<Support>> supports_;
  std::set<Id> preloads_;              ///< The subcases that some STATSUB names.
  bool bare_ = false;                  ///< Whether the deck asks for nothing.
  std::vector<Objection> objections_;  ///< To the case in hand.
};

}  // namespace

void read_cases(Reader& reader) { CaseReader(reader).read(); }

}  // namespace fieldcast::decks::nastran
