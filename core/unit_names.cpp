#include "core/unit_names.hpp"

#include <udunits2.h>

#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>
#include <regex>

#include "core/error.hpp"

namespace fieldcast {
namespace {

using OwnedUnit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

OwnedUnit owned(ut_unit* unit) { return {unit, ut_free}; }

/// The database is read on first use, so a study of bare numbers never waits for it.
OwnedUnit parse_unit(const std::string& text) {
  static const auto database = [] {
    ut_set_error_message_handler(ut_ignore);
    return std::unique_ptr<ut_system, decltype(&ut_free_system)>(ut_read_xml(nullptr),
                                                                 ut_free_system);
  }();
  if (!database)
    throw WorkError(
        "the database of units cannot be read. Install libudunits2-data, or name its "
        "udunits2.xml in UDUNITS2_XML_PATH.");
  return owned(ut_parse(database.get(), text.c_str(), UT_UTF8));
}

/// Engineers' spellings that UDUNITS lacks, or has for a unit that no study needs: its C and F are
/// the coulomb and the farad.
std::string respelt(std::string_view unit, const Measure& measure) {
  static const std::vector<std::pair<std::regex, const char*>> spellings{
      {std::regex("^ +| +$"), ""},
      {std::regex("(°|deg_? ?|\\b)([CF])\\b"), " deg$2"},
      {std::regex("\\bdeg\\b"), "degree"},
      {std::regex("\\b([kM]?N)(m|mm)\\b"), "$1 $2"},
      {std::regex("\\b([kMG]?W|[mk]?A)h\\b"), "($1 h)"},
      {std::regex("\\bmph\\b"), "(mile/h)"},
      {std::regex("\\bkph\\b"), "(km/h)"},
      {std::regex("\\brev\\b"), "revolution"},
      {std::regex("([a-zA-Z])-([a-zA-Z])"), "$1 $2"},
      {std::regex("\\bpsf\\b"), "lbf/ft2"},
      // UDUNITS would take the short ton, which few of those who write this mean.
      {std::regex("\\btons?\\b"), "ambiguous"},
      {std::regex("\\blbm\\b"), "lb"},
      {std::regex("\\bBTU\\b"), "Btu"},
      {std::regex("\\bum\\b"), "micrometer"},
      // In W/m2K or J/kg K, everything after the single slash is the denominator.
      {std::regex("^([^/(]+)/([^/(]*[^/( *.])[ *.]*(K|deg[CF])$"), "$1/($2 $3)"},
      {std::regex("·([ )])"), "$1"},
      {std::regex("^/"), "1/"},
      {std::regex("^ +|([/(]) +"), "$1"}};
  std::string text(unit);
  for (const auto& [pattern, replacement] : spellings)
    text = std::regex_replace(text, pattern, replacement);
  // A pound is a force wherever the measure is written with one.
  if (measure.symbols[0].find_first_of("NP") == 0)
    text = std::regex_replace(text, std::regex("\\blbs?\\b"), "lbf");
  return text == "g" && measure.name == measures::acceleration.name ? "standard_free_fall" : text;
}

constexpr std::size_t longest_unit = 100;
std::mutex udunits_mutex;  // It has one parser and one status for all threads.

/// Fills in `base`, which must start empty.
ut_status visit_base_units(const ut_unit* unit, void* base) {
  static constexpr auto add_power = [](const ut_unit* basic, int power, void* to) {
    const char* symbol = ut_get_symbol(basic, UT_ASCII);
    if (symbol != nullptr) static_cast<BaseUnits*>(to)->powers[symbol] = power;
    return symbol != nullptr ? UT_SUCCESS : UT_VISIT_ERROR;
  };
  static const ut_visitor visitor{
      [](const ut_unit* basic, void* to) { return add_power(basic, 1, to); },
      [](const ut_unit*, int count, const ut_unit* const* basics, const int* powers, void* to) {
        for (int i = 0; i < count; ++i)
          if (add_power(basics[i], powers[i], to) != UT_SUCCESS) return UT_VISIT_ERROR;
        return UT_SUCCESS;
      },
      [](const ut_unit*, double scale, const ut_unit* underlying, double offset, void* to) {
        static_cast<BaseUnits*>(to)->conversion = {scale, scale * offset};
        return visit_base_units(underlying, to);
      },
      [](const ut_unit*, const ut_unit*, double, void*) { return UT_VISIT_ERROR; },
      [](const ut_unit*, double, const ut_unit*, void*) { return UT_VISIT_ERROR; }};
  return ut_accept_visitor(unit, &visitor, base);
}

/// With no measure to check it against, UDUNITS's reading counts only for units that can mean one
/// thing. It would take pH for picohenries and a gallon for an acceleration, and g may be a gram or
/// gravity.
bool is_unambiguous(const std::string& written, const std::string& spelt) {
  static const std::regex sure(
      "(^|[^a-zA-Z])((p|n|u|m|c|k|M|G)?(m|s|A|K|mol|N|Pa|J|W|V|Hz|ohm|rad|L|bar)|micrometer|kg|t|h|"
      "min|day|in|ft|mile|lbf|kip|psi|ksi|Btu|degree|deg[CF]|rpm|revolution)(?![a-zA-Z])");
  static const std::regex letter("[a-zA-Z]");
  static const std::regex farads("^ *[CF] *[/*. ] *[^ ]");
  // Such as ms^-2 and kg/m s.
  static const std::regex doubtful(R"(\bms[-^0-9]|/[^(/]*[ *.])");
  return !std::regex_search(std::regex_replace(spelt, sure, "$1"), letter) &&
         !std::regex_search(written, farads) && !std::regex_search(spelt, doubtful);
}

bool holds_an_angle(const ut_unit& unit) {
  std::array<char, 256> definition{};
  ut_format(&unit, definition.data(), definition.size() - 1, UT_ASCII | UT_DEFINITION);
  return std::string_view(definition.data()).find("rad") != std::string_view::npos;
}

}  // namespace

std::optional<Conversion> conversion_to_si(std::string_view unit, const Measure& measure) {
  if (unit == measure.symbols[0]) return Conversion();
  if (unit.size() > longest_unit) return std::nullopt;
  const std::scoped_lock lock(udunits_mutex);
  const auto from = parse_unit(respelt(unit, measure));
  const auto to = parse_unit(respelt(measure.symbols[0], measure));
  // ut_are_convertible() would also take a period for a frequency.
  const auto quotient = owned(from ? ut_divide(from.get(), to.get()) : nullptr);
  if (!quotient || ut_is_dimensionless(quotient.get()) == 0) return std::nullopt;

  const auto convert = [](ut_unit* source, ut_unit* target, double value) {
    const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(
        ut_get_converter(source, target), cv_free);
    return converter ? cv_convert_double(converter.get(), value) : NAN;
  };
  Conversion conversion{convert(quotient.get(), parse_unit("1").get(), 1)};
  if (measure.name == measures::temperature.name)
    conversion.offset = convert(from.get(), to.get(), 0);
  // To UDUNITS a radian is 1, so that rad/s and rpm would be 2 pi too many hertz.
  if (measure.name == measures::frequency.name && holds_an_angle(*from))
    conversion.factor /= 2 * std::numbers::pi;
  if (!(conversion.factor > 0) || !std::isfinite(conversion(1))) return std::nullopt;
  return conversion;
}

std::optional<BaseUnits> base_units_of(std::string_view unit) {
  if (unit.size() > longest_unit) return std::nullopt;
  const std::scoped_lock lock(udunits_mutex);
  const auto spelt = respelt(unit, measures::ratio);
  if (!is_unambiguous(std::string(unit), spelt)) return std::nullopt;
  const auto parsed = parse_unit(spelt);
  BaseUnits base;
  if (!parsed || visit_base_units(parsed.get(), &base) != UT_SUCCESS) return std::nullopt;
  return base;
}

}  // namespace fieldcast
