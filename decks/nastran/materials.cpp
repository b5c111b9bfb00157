#include "decks/nastran/materials.hpp"

#include <algorithm>

namespace fieldcast::decks::nastran {
namespace {

/// The fields of what every kind of material has.
struct MaterialLayout {
  int density, expansion, expansions, reference_temperature, damping;
};

MaterialLayout layout_of(std::string_view name) {
  if (name == "MAT1") return {5, 6, 1, 7, 8};
  if (name == "MAT2") return {8, 9, 2, 12, 13};
  if (name == "MAT8") return {8, 9, 2, 11, 17};
  if (name == "MAT9") return {23, 24, 3, 30, 31};
  return {11, 12, 3, 15, 16};
}

/// Makes transverse shear negligible without spoiling the conditioning.
constexpr double stiff_in_shear = 1000;

}  // namespace

Materials::Materials(Reader& reader)
    : reader_(reader),
      cards_(reader.bulk.index("MAT1 MAT2 MAT3 MAT8 MAT9 MAT10 MAT11 MAT12 MATORT MATHE MATHP")) {}

int Materials::add(Material material) {
  reader_.deck.materials.push_back(std::move(material));
  return static_cast<int>(reader_.deck.materials.size()) - 1;
}

Materials::Found Materials::stand_in() {
  if (stand_in_ < 0) stand_in_ = add({"refused", {1}, {0}, {0.5}});
  return {.index = stand_in_};
}

Material Materials::isotropic(const Card& card, Read& result) {
  const double e = card.real(2), g = card.real(3), nu = card.real(4);
  if (e < 0 || (card.blank(2) && card.blank(3))) card.fail(2, "a positive modulus");
  if (g < 0) card.fail(3, "a positive modulus");
  if (nu <= -1) card.fail(4, "a Poisson's ratio above -1");
  Value youngs, shear, poisson;
  if (!card.blank(2) && !card.blank(3) && !card.blank(4)) {
    // The three stay in the deck's own proportion, also when a new value is written back.
    youngs = reader_.deck.sources.parameter(fmt::format("MAT1 {} E", card.integer(1)), e,
                                            {card.token(2), card.token(3)});
    poisson = nu;
    if (e > 0) shear = youngs * (g / e);
    if (const double ratio = 2 * (1 + nu) * g / e; std::abs(ratio - 1) > 1e-6)
      result.found.shear_ratio = ratio;
  } else {
    youngs = reader_.parameter(card, 2, "E");
    shear = reader_.parameter(card, 3, "G");
    poisson = reader_.parameter(card, 4, "NU");
    if (card.blank(4) && g > 0)
      poisson = youngs / (2 * shear) - 1;
    else if (card.blank(4))
      result.found.shear_ratio = 0;
    else if (card.blank(2))
      youngs = 2 * (1 + poisson) * shear;
    else
      shear = youngs / (2 * (1 + poisson));
  }
  if (!(youngs.number() > 0)) {
    reader_.refuse(card, "without a Young's modulus");
    result.found.shear_ratio = 1;
    return {"", {1}, {0}, {0.5}};
  }
  if (poisson.number() >= 0.5) {
    result.only_for_lines = true;
    poisson = 0;
    result.found.shear_ratio = 2 * shear / youngs;
  }
  result.found.shear_modulus = shear;
  return {"",
          {youngs},
          {poisson},
          {result.found.shear_ratio == 1 ? shear : youngs / (2 * (1 + poisson))}};
}

Material Materials::lamina(const Card& card, Read& result) {
  Value e1, e2, nu12, g12, g13, g23;
  if (card.name() == "MAT8") {
    e1 = reader_.parameter(card, 2, "E1");
    e2 = reader_.parameter(card, 3, "E2");
    nu12 = reader_.parameter(card, 4, "NU12");
    g12 = reader_.parameter(card, 5, "G12");
    g13 = reader_.parameter(card, 6, "G1Z");
    g23 = reader_.parameter(card, 7, "G2Z");
  } else if (const double c11 = card.real(2), c12 = card.real(3), c22 = card.real(5);
             c11 > 0 && c22 > 0) {
    if (std::abs(card.real(4)) + std::abs(card.real(6)) > 1e-6 * c11 || card.any(11, 11))
      reader_.refuse(card, "that is not orthotropic in its own axes");
    e1 = c11 - c12 * c12 / c22;
    e2 = c22 - c12 * c12 / c11;
    nu12 = c12 / c22;
    g12 = card.real(7);
  }
  if (!(std::min({e1.number(), e2.number(), g12.number()}) > 0) || g13.number() < 0 ||
      g23.number() < 0)
    reader_.refuse(card, "with a modulus that is not positive");
  result.found.rigid_in_shear = g13.is_zero() && g23.is_zero();
  for (auto* modulus : {&g13, &g23})
    if (modulus->is_zero()) *modulus = stiff_in_shear * g12;
  // A shell is in plane stress, so the constants across it do not matter.
  return {"", {e1, e2, e2}, {nu12, 0, 0}, {g12, g13, g23}};
}

Material Materials::orthotropic(const Card& card) {
  if (card.name() == "MAT11") {
    const auto at = [&](int field, const char* name) {
      return reader_.parameter(card, field, name);
    };
    return {"",
            {at(2, "E1"), at(3, "E2"), at(4, "E3")},
            {at(5, "NU12"), at(6, "NU13"), at(7, "NU23")},
            {at(8, "G12"), at(9, "G13"), at(10, "G23")}};
  }
  const Triple x{card.real(2), card.real(3), card.real(4)}, y{x[1], card.real(8), card.real(9)},
      z{x[2], y[2], card.real(13)};
  double coupling = 0;
  for (const int field : {5, 6, 7, 10, 11, 12, 14, 15, 16, 18, 19, 21})
    coupling += std::abs(card.real(field));
  if (coupling > 1e-6 * x[0] || card.any(27, 29))
    reader_.refuse(card, "that is not orthotropic in its own axes");
  // These over the determinant are the rows of the compliance.
  const Triple a = cross(y, z), b = cross(z, x), c = cross(x, y);
  const double determinant = dot(x, a);
  if (!(determinant > 0 && a[0] > 0 && b[1] > 0 && c[2] > 0 && std::isfinite(determinant))) {
    reader_.refuse(card, "that is not positive definite");
    return {"", {1, 1, 1}, {0, 0, 0}, {1, 1, 1}};
  }
  return {"",
          {determinant / a[0], determinant / b[1], determinant / c[2]},
          {-a[1] / a[0], -a[2] / a[0], -b[2] / b[1]},
          {card.real(17), card.real(22), card.real(20)}};
}

Materials::Read Materials::read(const Card& card) {
  Read result;
  result.found.isotropic = card.name() == "MAT1";
  auto material = result.found.isotropic               ? isotropic(card, result)
                  : is_among(card.name(), "MAT2 MAT8") ? lamina(card, result)
                                                       : orthotropic(card);
  material.name = fmt::format("{} {}", card.name(), card.integer(1));
  const auto layout = layout_of(card.name());
  material.density = reader_.parameter(card, layout.density, "RHO");
  if (card.any(layout.expansion, layout.expansion + layout.expansions - 1)) {
    material.expansions.resize(material.youngs_moduli.size());
    for (int i = 0; i < layout.expansions; ++i)
      material.expansions[i] = reader_.parameter(
          card, layout.expansion + i, layout.expansions == 1 ? "A" : fmt::format("A{}", i + 1));
  }
  result.found.reference_temperature = card.real(layout.reference_temperature);
  if (card.real(layout.damping) != 0) reader_.refuse_structural_damping(card);
  result.found.index = add(std::move(material));
  return result;
}

Materials::Found Materials::find(const Card& user, int field, Use use,
                                 std::optional<double> reference_temperature) {
  const Id id = user.integer(field);
  const auto entry = cards_.find(id);
  if (entry == cards_.end()) {
    reader_.refuse(user, fmt::format("whose material {} is missing", id));
    return stand_in();
  }
  if (!is_among(entry->second.name, use == Use::line    ? "MAT1"
                                    : use == Use::shell ? "MAT1 MAT2 MAT8"
                                                        : "MAT1 MAT9 MAT11")) {
    reader_.refuse(user, fmt::format("with a {}", entry->second.name));
    return stand_in();
  }
  if (!read_.contains(id)) read_[id] = read(reader_.bulk.card(entry->second));
  auto& [found, only_for_lines, for_shells] = read_[id];
  if (!reader_.deck.materials[found.index].expansions.empty())
    reader_.reference_temperatures.insert(
        reference_temperature.value_or(found.reference_temperature));
  if (use != Use::line && only_for_lines)
    reader_.refuse(user, "with a Poisson's ratio of 0.5 or more");

  // Nastran's shells take all three constants. A G that was merely rounded is not worth the cost.
  if (use != Use::shell || std::abs(found.shear_ratio.number() - 1) < 0.005) return found;
  if (found.shear_modulus.is_zero()) reader_.refuse(user, "with a MAT1 that has no shear modulus");
  if (!for_shells) {
    auto material = reader_.deck.materials[found.index];
    material.name += " in shells";
    material.youngs_moduli.resize(3, Value(material.youngs_moduli[0]));
    material.poisson_ratios.resize(3);
    material.shear_moduli.assign(3, found.shear_modulus);
    if (!material.expansions.empty()) material.expansions.resize(3, Value(material.expansions[0]));
    for_shells = {.index = add(std::move(material)), .isotropic = false};
  }
  return *for_shells;
}

}  // namespace fieldcast::decks::nastran
