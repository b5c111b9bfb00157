#include "decks/nastran/profiles.hpp"

#include <algorithm>
#include <numbers>

#include "decks/nastran/shapes.hpp"

namespace fieldcast::decks::nastran {
namespace {

/// The numbers that a beam's card gives at end A and repeats at each further station.
class Stations {
 public:
  /// Each of `others` is the field of a station's first number, which its X/XB precedes.
  Stations(Reader& reader, const Card& card, int first, std::vector<int> others)
      : reader_(reader), card_(card), first_(first), others_(std::move(others)) {
    for (const int station : others_)
      if (card.real(station - 1, 1) == 1) end_ = station;
  }

  /// The values of the `index`th number at both ends. Unless `varies`, they are no parameters.
  std::array<Value, 2> at_ends(int index, const std::string& name, bool varies = true) {
    const double a = card_.real(first_ + index), b = end_ > 0 ? card_.real(end_ + index, a) : a;
    // A number that is repeated is often rounded differently.
    const double tolerance = 2e-4 * std::max(std::abs(a), std::abs(b));
    const bool uniform = std::abs(b - a) <= tolerance;
    for (const int station : others_) {
      const double linear = a + (b - a) * card_.real(station - 1, 1);
      if (std::abs(card_.real(station + index, linear) - linear) > 5 * tolerance)
        reader_.refuse(card_, "whose stations do not lie on a linear taper");
      if (station != end_ && !uniform && !card_.blank(station + index)) varies = false;
    }
    if (!varies) return {a, uniform ? a : b};
    const Value start = reader_.parameter(card_, first_ + index, name);
    if (!uniform) return {start, reader_.parameter(card_, end_ + index, name + "(B)")};
    for (const int station : others_)
      if (!start.is_zero() && !card_.blank(station + index))
        (void)reader_.deck.sources.parameter(
            fmt::format("{} {} {}", card_.name(), card_.integer(1), name), a,
            {card_.token(station + index)});
    return {start, start};
  }

  [[nodiscard]] bool any(int index) const {
    return card_.real(first_ + index) != 0 || (end_ > 0 && card_.real(end_ + index) != 0);
  }

 private:
  Reader& reader_;
  const Card& card_;
  int first_, end_ = 0;
  std::vector<int> others_;
};

struct Taper {
  std::array<Profile, 2> ends;
  std::array<Value, 2> extra_mass;
};

/// Takes the outline from the four points at which stresses are asked for.
void outline_by_stress_points(const Card& card, Profile& profile) {
  double y = 0, z = 0;
  for (int field = 9; field < 17; field += 2) {
    y = std::max(y, std::abs(card.real(field)));
    z = std::max(z, std::abs(card.real(field + 1)));
  }
  if (y == 0 || z == 0) return;
  profile.width = 2 * y;
  profile.height = 2 * z;
}

Taper read_pbar(Reader& reader, const Card& card) {
  Profile p;
  p.area = reader.parameter(card, 3, "A");
  p.i12 = card.real(19);
  // The principal axes are fixed, so nothing that would turn them may vary.
  const bool principal = p.i12.is_zero();
  p.i1 = principal ? reader.parameter(card, 4, "I1") : card.real(4);
  p.i2 = principal ? reader.parameter(card, 5, "I2") : card.real(5);
  p.torsion_constant = reader.parameter(card, 6, "J");
  p.k1 = principal ? card.real(17) : 0;
  p.k2 = principal ? card.real(18) : 0;
  outline_by_stress_points(card, p);
  const Value extra_mass = reader.parameter(card, 7, "NSM");
  return {{p, p}, {extra_mass, extra_mass}};
}

Taper read_pbeam(Reader& reader, const Card& card) {
  const auto is_station = [&](int field) { return is_among(card.word(field), "YES YESA NO"); };
  const bool has_stress_points = !is_station(9);
  int at = has_stress_points ? 17 : 9;
  std::vector<int> others;
  for (; is_station(at); at += card.word(at) == "YES" ? 16 : 8) others.push_back(at + 2);
  Stations stations(reader, card, 3, others);
  const bool principal = !stations.any(3);
  const auto area = stations.at_ends(0, "A"), i1 = stations.at_ends(1, "I1", principal),
             i2 = stations.at_ends(2, "I2", principal), i12 = stations.at_ends(3, "I12", false),
             torsion = stations.at_ends(4, "J");
  Taper taper{.extra_mass = stations.at_ends(5, "NSM")};
  for (int end = 0; end < 2; ++end) {
    taper.ends[end] = {
        area[end],           i1[end], i2[end], i12[end], torsion[end], card.real(at, 1),
        card.real(at + 1, 1)};
    taper.ends[end].centred = !card.any(at + 12, at + 15);
    if (has_stress_points && area[0] == area[1]) outline_by_stress_points(card, taper.ends[end]);
  }
  if (card.any(at + 2, at + 3)) reader.refuse(card, "with shear relief");
  if (card.any(at + 4, at + 5) || (stations.any(5) && card.any(at + 8, at + 11)))
    reader.refuse_for(Concern::mass, card, "whose extra mass has an inertia or an offset");
  return taper;
}

std::optional<Taper> read_library_shape(Reader& reader, const Card& card) {
  const auto shape = card.word(4);
  const int count = dimension_count(shape);
  if (count == 0 || !(card.blank(3) || is_among(card.word(3), "MSCBML0 MSCBMLO"))) {
    reader.refuse(card, fmt::format("of the shape {}", count == 0 ? shape : card.word(3)));
    return {};
  }
  std::vector<int> others;
  for (int at = 10 + count, last = card.last(); card.name() == "PBEAML" && at <= last;
       at += count + 3)
    others.push_back(at + 2);
  Stations stations(reader, card, 9, others);
  std::array<std::vector<Value>, 2> dimensions;
  for (int i = 0; i < count; ++i) {
    // The principal axes are fixed, so nothing that would turn them may vary.
    const auto ends = stations.at_ends(i, fmt::format("DIM{}", i + 1), !is_among(shape, "L Z"));
    if (!(std::min(ends[0].number(), ends[1].number()) > 0) && !(shape == "TUBE" && i == 1))
      card.fail(9 + i, "a positive dimension at both ends");
    for (int end = 0; end < 2; ++end) dimensions[end].push_back(ends[end]);
  }
  Taper taper{.extra_mass = stations.at_ends(count, "NSM")};
  for (int end = 0; end < 2; ++end) {
    const auto profile = profile_of(shape, dimensions[end]);
    if (!profile)
      card.fail("has walls that do not fit within its outline. Correct its dimensions.");
    taper.ends[end] = *profile;
  }
  if (dimensions[0] != dimensions[1])
    reader.note("A tapered PBEAML's area and inertias vary linearly between those of its ends.");
  return taper;
}

/// Turns a profile to its principal axes, and returns the angle.
double make_principal(Profile& p) {
  if (p.i12.is_zero()) return 0;
  const double i1 = p.i1.number(), i2 = p.i2.number(), i12 = p.i12.number();
  const double angle = std::abs(i1 - i2) <= 1e-12 * std::abs(i1)
                           ? std::numbers::pi / 4
                           : std::atan(2 * i12 / (i1 - i2)) / 2;
  const double c = std::cos(angle), s = std::sin(angle), k1 = p.k1.number(), k2 = p.k2.number();
  p.i1 = i1 * c * c + i2 * s * s + 2 * i12 * s * c;
  p.i2 = i1 + i2 - p.i1;
  const auto compliance = [](double k) { return k > 0 ? 1 / k : 0; };
  if (k1 > 0 || k2 > 0) {
    p.k1 = 1 / (c * c * compliance(k1) + s * s * compliance(k2));
    p.k2 = 1 / (s * s * compliance(k1) + c * c * compliance(k2));
  }
  p.width = p.height = 0;
  return angle;
}

/// `shear_ratio` corrects for a G that does not follow from the material's E and ν.
Section::Sizes study_sizes(const Card& card, const Profile& p, const Value& shear_ratio) {
  const double inertia = std::max({p.i1.number(), p.i2.number(), p.torsion_constant.number()});
  const double area = p.area.number() > 0 ? p.area.number() : std::sqrt(inertia);
  if (std::min({p.area.number(), p.i1.number(), p.i2.number(), p.torsion_constant.number()}) < 0 ||
      !(area > 0) || !std::isfinite(area + inertia))
    card.fail("has an area or a principal inertia that is not positive. Correct its sizes.");
  const auto positive = [](const Value& size, double usual) {
    return size.number() > 0 ? size : Value(1e-9 * usual);
  };
  const double usual = inertia > 0 ? inertia : area * area;
  Section::Sizes sizes{{"area", positive(p.area, area)},
                       {"iy", positive(p.i2, usual)},
                       {"iz", positive(p.i1, usual)},
                       {"torsion_constant", positive(p.torsion_constant * shear_ratio, usual)}};
  for (const auto& [key, factor] : {std::pair("shear_area_y", p.k1), {"shear_area_z", p.k2}}) {
    if (const Value shear_area = factor * p.area * shear_ratio; shear_area.number() > 0)
      sizes[key] = shear_area;
    else if (p.area.number() == 0)
      sizes[key] = 1000 * area;  // The default would be as negligible as the area.
  }
  for (const auto& [key, size] :
       {std::pair("width", p.width), {"height", p.height}, {"torsion_modulus", p.torsion_modulus}})
    if (size.number() > 0) sizes[key] = size;
  return sizes;
}

}  // namespace

BeamProperty read_beam_property(Reader& reader, Materials& materials, const Card& card) {
  const bool is_bar = card.name().starts_with("PBAR");
  const auto material = materials.find(card, 2, Materials::Use::line);
  BeamProperty result{{.kind = Section::Kind::beam,
                       .where = card.where(),
                       .material = material.index,
                       .shape = "general",
                       .twist_inertia = !is_bar}};
  auto taper = card.name() == "PBAR"    ? read_pbar(reader, card)
               : card.name() == "PBEAM" ? read_pbeam(reader, card)
                                        : read_library_shape(reader, card);
  if (!taper) return result;
  auto& [a, b] = taper->ends;
  // A CBAR knows nothing of a shear centre.
  if (!is_bar && !(a.centred && b.centred))
    reader.refuse(card, "whose shear centre is off its centroid, which a CBAR would ignore");
  result.round = a.round;
  result.turn = make_principal(a);
  if (std::abs(make_principal(b) - result.turn) > 1e-3)
    reader.refuse(card, "whose principal axes twist along it");

  auto& section = result.section;
  section.sizes = study_sizes(card, a, material.shear_ratio);
  if (auto sizes = study_sizes(card, b, material.shear_ratio); sizes != section.sizes) {
    if (sizes.size() != section.sizes.size()) reader.refuse(card, "that tapers to nothing");
    section.end_sizes = std::move(sizes);
  }
  const auto& [first_mass, second_mass] = taper->extra_mass;
  section.extra_mass = first_mass == second_mass ? first_mass : (first_mass + second_mass) / 2;
  if (first_mass != second_mass)
    reader.note("A beam whose ends differ in NSM is given their mean throughout.");
  return result;
}

}  // namespace fieldcast::decks::nastran
