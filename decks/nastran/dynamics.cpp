#include <algorithm>
#include <numbers>

#include "decks/nastran/loads.hpp"

namespace fieldcast::decks::nastran {
namespace {

using TablePoints = std::vector<std::array<double, 2>>;

/// Reads the excitation, damping and range of one dynamic subcase.
class DynamicSubcase {
 public:
  DynamicSubcase(Reader& reader, LoadSets& sets, const Subcase& subcase, Case& result)
      : reader_(reader), sets_(sets), subcase_(subcase), case_(result) {}

  Loading read() {
    const bool harmonic = case_.kind == Case::Kind::harmonic;
    harmonic ? read_frequencies() : read_time_steps();
    read_damping(harmonic);
    for (const auto* command : {"LOAD", "TEMP(LOAD)"})
      if (subcase_[command] != 0)
        loading_.objections.push_back({fmt::format("{} in a dynamic subcase", command),
                                       subcase_.selections.at(command).where});

    const auto* names = harmonic ? "RLOAD1 RLOAD2" : "TLOAD1 TLOAD2";
    const auto add = [&](const Selection& set, double factor) {
      for (const auto& card : cards_of(names, set))
        harmonic ? add_harmonic(card, factor) : add_transient(card, factor);
    };
    const auto& set = required("DLOAD");
    if (const auto sums = reader_.bulk.index("DLOAD"); sums.contains(set.id)) {
      const auto card = reader_.bulk.card(sums.at(set.id));
      for (int field = 3, last = card.last(); field <= last; field += 2)
        if (!card.blank(field + 1))
          add({card.integer(field + 1), card.where()}, card.real(2) * card.real(field));
    } else {
      add(set, 1);
    }
    if (!loading_.enforced.empty() || loading_.loads.spin)
      loading_.objections.push_back({"DLOAD of SPCD or RFORCE", set.where});
    loading_.enforced.clear();
    return std::move(loading_);
  }

 private:
  [[nodiscard]] const Selection& required(const std::string& command) const {
    if (subcase_[command] == 0)
      throw InputError(reader_.deck.sources.place(subcase_.where),
                       "Subcase {} selects no {}. Add that command.", subcase_.id, command);
    return subcase_.selections.at(command);
  }

  std::vector<Card> cards_of(std::string_view names, const Selection& set) {
    std::vector<Card> cards;
    reader_.bulk.each(names, [&](const Card& card) {
      reader_.spend(1 + card.last() / 8, set.where);
      if (card.integer(1) == set.id) cards.push_back(card);
    });
    if (cards.empty()) missing_set(reader_, names.substr(0, names.find_first_of("1 ")), set);
    return cards;
  }

  void object(const Card& card, std::string_view feature = {}) {
    loading_.objections.push_back(objection_to(card, feature));
  }

  void read_frequencies() {
    double least = HUGE_VAL, most = 0;
    const auto include = [&](double frequency) {
      least = std::min(least, frequency);
      most = std::max(most, frequency);
    };
    for (const auto& card : cards_of("FREQ FREQ1 FREQ2 FREQ3 FREQ4 FREQ5", required("FREQUENCY"))) {
      if (card.name() == "FREQ") {
        for (int field = card.last(); field > 1; --field)
          if (!card.blank(field)) include(card.real(field));
      } else if (card.name() == "FREQ1") {
        include(card.real(2));
        include(card.real(2) + card.positive(3) * static_cast<double>(card.integer(4, 1)));
      } else if (card.real(3, 1e20) < 1e20) {
        include(card.real(2));
        include(card.real(3));
      }
    }
    if (least > most)
      loading_.objections.push_back({"FREQUENCY without a range", required("FREQUENCY").where});
    else
      case_.band = {least, most};
  }

  void read_time_steps() {
    const auto card = cards_of("TSTEP", required("TSTEP"))[0];
    case_.time_step = card.positive(3);
    for (int field = 2, last = card.last(); field <= last; field += 8) {
      if (card.real(field + 1) != case_.time_step) object(card, "with several step sizes");
      case_.duration += card.positive(field) * card.positive(field + 1);
    }
  }

  /// The points of a TABLED1, a TABLED2 or a TABDMP1.
  static TablePoints points_of(const Card& card) {
    TablePoints points;
    const double shift = card.name() == "TABLED2" ? card.real(2) : 0;
    for (int field = 9, last = card.last(); field < last && card.word(field) != "ENDT";
         field += 2) {
      if (card.word(field + 1) == "ENDT") break;
      if (card.blank(field) || card.word(field) == "SKIP" || card.word(field + 1) == "SKIP")
        continue;
      points.push_back({card.real(field) + shift, card.real(field + 1)});
    }
    if (points.empty()) card.fail("has no points. Give them from its second line.");
    if (points.front()[0] > points.back()[0]) std::ranges::reverse(points);
    if (!std::ranges::is_sorted(points, {}, [](const auto& point) { return point[0]; }))
      card.fail("has points out of order. Sort them.");
    return points;
  }

  double constant_of(const Card& table, const TablePoints& points) {
    if (std::ranges::any_of(points, [&](const auto& point) { return point[1] != points[0][1]; }))
      object(table, "that varies with frequency");
    return points[0][1];
  }

  /// The table that a field names, unless it holds a number of its own.
  std::optional<Card> table_in(const Card& card, int field) {
    if (!card.is_integer(field) || card.integer(field) == 0) return {};
    auto table =
        cards_of("TABLED1 TABLED2 TABLED3 TABLED4", {card.integer(field), card.where()})[0];
    if (table.name() < "TABLED3") return table;
    object(table);
    return {};
  }

  double constant_in(const Card& card, int field) {
    const auto table = table_in(card, field);
    return table ? constant_of(*table, points_of(*table)) : card.real(field);
  }

  void read_damping(bool harmonic) {
    auto& settings = reader_.settings;
    case_.rayleigh = {settings["ALPHA1"], settings["ALPHA2"]};
    if (harmonic) case_.loss_factor = settings["G"];
    if (!harmonic && settings["W3"] > 0)
      case_.rayleigh[1] = case_.rayleigh[1] + settings["G"] / settings["W3"];
    if (!is_among(reader_.control.solution, "111 112")) return;
    reader_.note("Nastran keeps only the modes that METHOD selects, so its response may differ.");
    if (subcase_["SDAMPING"] == 0) return;
    const auto table = cards_of("TABDMP1", required("SDAMPING"))[0];
    const double value = constant_of(table, points_of(table));
    if (value == 0) return;
    case_.damping_ratio = table.word(2) == "CRIT" ? value
                          : table.word(2) == "Q"  ? 0.5 / value
                                                  : value / 2;
  }

  /// Whether the excitation is a load, and not an enforced motion.
  bool is_force(const Card& card, int type_field) {
    const auto type = card.word(type_field);
    if (type.empty() || type == "0" || type.starts_with('L')) return true;
    object(card, "of an enforced motion");
    return false;
  }

  void add_harmonic(const Card& card, double factor) {
    if (!is_force(card, 7)) return;
    if (card.real(3) != 0) object(card, "with a delay");
    if (card.is_integer(4) && card.integer(4) != 0) object(card, "with a DPHASE card");
    const double first = constant_in(card, 5), second = constant_in(card, 6);
    Scale scale{factor * first, -1, card.real(4)};
    if (card.name() == "RLOAD2") {
      scale.phase += second;
    } else if (second != 0) {
      scale.value = factor * std::hypot(first, second);
      scale.phase += std::atan2(second, first) * 180 / std::numbers::pi;
    }
    sets_.add({card.integer(2), card.where()}, scale, loading_);
  }

  TablePoints tabulated_history(const Card& card) {
    const double delay = card.real(3), end = case_.duration;
    const auto table = table_in(card, 5);
    if (!table) return {{0, card.real(5)}, {end, card.real(5)}};
    auto points = points_of(*table);
    if (table->name() == "TABLED1" && (table->word(2) == "LOG" || table->word(3) == "LOG"))
      object(*table, "with a logarithmic axis");
    for (auto& point : points) point[0] += delay;
    // Nastran extends a table's first and last lines, unless it is marked as flat.
    const bool flat = points.size() == 1 || table->text(table->name() == "TABLED1" ? 4 : 3) == "1";
    const auto extended = [&](std::size_t from, std::size_t inner, double time) {
      const auto &a = points[from], &b = points[flat ? from : inner];
      return std::array{time,
                        a[1] + (a[0] == b[0] ? 0 : (b[1] - a[1]) / (b[0] - a[0]) * (time - a[0]))};
    };
    const auto first = extended(0, 1, 0),
               final = extended(points.size() - 1, points.size() - 2, end);
    if (points.back()[0] < end) points.push_back(final);
    if (points.front()[0] > 0) points.insert(points.begin(), first);
    return points;
  }

  /// A TLOAD2's formula at each time step, which is where Nastran reads it.
  TablePoints analytic_history(const Card& card) {
    const double steps = std::min(std::round(case_.duration / case_.time_step), 1e12);
    reader_.spend(static_cast<std::size_t>(steps), card.where());
    TablePoints points(static_cast<std::size_t>(steps) + 1);
    const double start = card.real(5) + card.real(3), length = card.real(6) - card.real(5);
    const double frequency = card.real(7), phase = card.real(8) / 360, growth = card.real(9),
                 power = card.real(10), slack = 1e-9 * case_.time_step;
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i][0] = static_cast<double>(i) * case_.time_step;
      if (const double t = points[i][0] - start; t >= -slack && t <= length + slack)
        points[i][1] = std::pow(std::max(t, 0.0), power) * std::exp(growth * t) *
                       std::cos(2 * std::numbers::pi * (frequency * t + phase));
      if (!std::isfinite(points[i][1])) card.fail("grows without bound. Correct its C or B.");
    }
    return points;
  }

  void add_transient(const Card& card, double factor) {
    if (!is_force(card, 4)) return;
    if (card.is_integer(3) && card.integer(3) != 0) return object(card, "with a DELAY card");
    auto& curves = reader_.deck.curves;
    curves.push_back(card.name() == "TLOAD1" ? tabulated_history(card) : analytic_history(card));
    sets_.add({card.integer(2), card.where()}, {factor, static_cast<int>(curves.size()) - 1},
              loading_);
  }

  Reader& reader_;
  LoadSets& sets_;
  const Subcase& subcase_;
  Case& case_;
  Loading loading_;
};

}  // namespace

Loading read_dynamics(Reader& reader, LoadSets& sets, const Subcase& subcase, Case& result) {
  return DynamicSubcase(reader, sets, subcase, result).read();
}

}  // namespace fieldcast::decks::nastran
