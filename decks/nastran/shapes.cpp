#include "decks/nastran/shapes.hpp"

#include <numbers>

#include "decks/nastran/card.hpp"

// Areas and inertias are exact. Torsion constants and shear factors are the thin-wall estimates
// that Nastran uses. In its drawings of the shapes, y points up and z to the right.
namespace fieldcast::decks::nastran {
namespace {

using MaybeProfile = std::optional<Profile>;

/// A rectangle, by its sizes and its centre.
struct Strip {
  Value along_y, along_z, y, z;
};

MaybeProfile of_strips(std::initializer_list<Strip> strips) {
  Profile p;
  Value first_y, first_z;
  for (const auto& [along_y, along_z, y, z] : strips) {
    if (along_y.number() < 0 || along_z.number() < 0) return {};
    const Value area = along_y * along_z;
    p.area = p.area + area;
    first_y = first_y + area * y;
    first_z = first_z + area * z;
    p.i1 = p.i1 + area * (along_y * along_y / 12 + y * y);
    p.i2 = p.i2 + area * (along_z * along_z / 12 + z * z);
    p.i12 = p.i12 + area * y * z;
  }
  p.i1 = p.i1 - first_y * first_y / p.area;
  p.i2 = p.i2 - first_z * first_z / p.area;
  p.i12 = p.i12 - first_y * first_z / p.area;
  if (std::abs(p.i12.number()) < 1e-12 * (p.i1.number() + p.i2.number())) p.i12 = 0;
  return p;
}

/// Completes a profile, given its torsion constant and the areas that carry shear along y and z.
MaybeProfile completed(MaybeProfile p, const Value& torsion, const Value& shear_y,
                       const Value& shear_z, bool centred) {
  if (!p) return p;
  p->torsion_constant = torsion;
  p->k1 = shear_y / p->area;
  p->k2 = shear_z / p->area;
  p->centred = centred;
  return p;
}

/// Adds what stresses need, which holds only for a doubly symmetric shape.
MaybeProfile outlined(MaybeProfile p, const Value& along_y, const Value& along_z,
                      const Value& torsion_arm) {
  if (!p || !p->centred) return p;
  p->width = along_y;
  p->height = along_z;
  p->torsion_modulus = p->torsion_constant / torsion_arm;
  return p;
}

/// The same shape with y and z exchanged.
MaybeProfile turned(MaybeProfile p) {
  if (!p) return p;
  std::swap(p->i1, p->i2);
  std::swap(p->k1, p->k2);
  std::swap(p->width, p->height);
  return p;
}

Value wall_torsion(const Value& length, const Value& thickness) {
  return length * pow(thickness, 3) / 3;
}

MaybeProfile ring(const Value& outer, const Value& inner, double shear_factor) {
  if (inner.number() < 0 || inner.number() >= outer.number()) return {};
  const Value inertia = std::numbers::pi / 4 * (pow(outer, 4) - pow(inner, 4));
  const Profile p{std::numbers::pi * (outer * outer - inner * inner),
                  inertia,
                  inertia,
                  0,
                  2 * inertia,
                  shear_factor,
                  shear_factor,
                  0,
                  0,
                  0,
                  true};
  return outlined(p, 2 * outer, 2 * outer, outer);
}

MaybeProfile solid_bar(const Value& width, const Value& height) {
  const Value a = max(width, height), b = min(width, height);
  const Value torsion = a * pow(b, 3) * (1.0 / 3 - 0.21 * b / a * (1 - pow(b / a, 4) / 12));
  auto p = outlined(completed(of_strips({{height, width}}), torsion, 0, 0, true), height, width, 1);
  p->k1 = p->k2 = 5.0 / 6;
  p->torsion_modulus = pow(a * b, 2) / (3 * a + 1.8 * b);
  return p;
}

MaybeProfile hollow_box(const Value& width, const Value& height, const Value& top,
                        const Value& bottom, const Value& right, const Value& left) {
  const Value inner_height = height - top - bottom, inner_width = width - left - right;
  if (inner_width.number() < 0) return {};
  const Value mean_height = height - (top + bottom) / 2, mean_width = width - (left + right) / 2;
  const Value enclosed = mean_height * mean_width, middle = (bottom - top) / 2;
  const Value torsion =
      4 * pow(enclosed, 2) /
      (mean_width * (1 / top + 1 / bottom) + mean_height * (1 / left + 1 / right));
  const auto p = completed(of_strips({{top, width, (height - top) / 2, 0},
                                      {bottom, width, (bottom - height) / 2, 0},
                                      {inner_height, left, middle, (left - width) / 2},
                                      {inner_height, right, middle, (width - right) / 2}}),
                           torsion, inner_height * (left + right), inner_width * (top + bottom),
                           top.number() == bottom.number() && left.number() == right.number());
  return outlined(p, height, width, torsion / (2 * enclosed * min(top, left)));
}

MaybeProfile i_beam(const Value& height, const Value& lower_width, const Value& upper_width,
                    const Value& web, const Value& lower, const Value& upper) {
  const Value clear = height - lower - upper;
  const auto p =
      completed(of_strips({{lower, lower_width, (lower - height) / 2, 0},
                           {upper, upper_width, (height - upper) / 2, 0},
                           {clear, web, (lower - upper) / 2, 0}}),
                wall_torsion(lower_width, lower) + wall_torsion(upper_width, upper) +
                    wall_torsion(height - (lower + upper) / 2, web),
                clear * web, 5.0 / 6 * (lower_width * lower + upper_width * upper),
                lower.number() == upper.number() && lower_width.number() == upper_width.number());
  return outlined(p, height, lower_width, max(web, lower));
}

/// A channel, or a Z, whose upper flange points the other way. They `reach` beyond the web.
MaybeProfile flanged(const Value& reach, const Value& height, const Value& web, const Value& flange,
                     bool is_z) {
  const Value y = (height - flange) / 2, z = (reach + web) / 2, clear = height - 2 * flange;
  if (clear.number() < 0) return {};
  return completed(
      of_strips({{height, web}, {flange, reach, -y, z}, {flange, reach, y, is_z ? -z : z}}),
      2 * wall_torsion(reach + web / 2, flange) + wall_torsion(height - flange, web), clear * web,
      2 * reach * flange, is_z);
}

MaybeProfile tee(const Value& width, const Value& height, const Value& flange, const Value& web) {
  return completed(of_strips({{flange, width}, {height - flange, web, height / 2, 0}}),
                   wall_torsion(width, flange) + wall_torsion(height - flange / 2, web),
                   (height - flange) * web, width * flange, false);
}

MaybeProfile angle_iron(const Value& width, const Value& height, const Value& foot,
                        const Value& upright) {
  return completed(
      of_strips({{foot, width, foot / 2, width / 2},
                 {height - foot, upright, (height + foot) / 2, upright / 2}}),
      wall_torsion(width - upright / 2, foot) + wall_torsion(height - foot / 2, upright),
      (height - foot) * upright, (width - upright) * foot, false);
}

MaybeProfile cruciform(const Value& arms, const Value& upright, const Value& height,
                       const Value& arm) {
  const Value z = (upright + arms / 2) / 2;
  return completed(of_strips({{height, upright}, {arm, arms / 2, 0, z}, {arm, arms / 2, 0, -z}}),
                   wall_torsion(height, upright) + wall_torsion(arms, arm),
                   5.0 / 6 * height * upright, 5.0 / 6 * (arms + upright) * arm, true);
}

MaybeProfile top_hat(const Value& height, const Value& wall, const Value& crown,
                     const Value& brim) {
  const Value y = (height - wall) / 2, side = (crown - wall) / 2, edge = (crown + brim) / 2;
  return completed(of_strips({{wall, crown - 2 * wall, y, 0},
                              {height, wall, 0, side},
                              {height, wall, 0, -side},
                              {wall, brim, -y, edge},
                              {wall, brim, -y, -edge}}),
                   wall_torsion(2 * height + crown + 2 * brim - 2 * wall, wall),
                   2 * (height - 2 * wall) * wall, (crown + 2 * brim) * wall, false);
}

}  // namespace

int dimension_count(std::string_view shape) {
  if (shape == "ROD") return 1;
  if (is_among(shape, "TUBE TUBE2 BAR")) return 2;
  if (is_among(shape, "BOX CHAN CHAN1 CHAN2 CROSS H HAT I1 L T T1 T2 Z")) return 4;
  return is_among(shape, "I BOX1") ? 6 : 0;
}

std::optional<Profile> profile_of(std::string_view shape, std::span<const Value> d) {
  if (shape == "ROD") return ring(d[0], 0, 0.9);
  if (shape == "TUBE") return ring(d[0], d[1], 0.5);
  if (shape == "TUBE2") return ring(d[0], d[0] - d[1], 0.5);
  if (shape == "BAR") return solid_bar(d[0], d[1]);
  if (shape == "BOX") return hollow_box(d[0], d[1], d[2], d[2], d[3], d[3]);
  if (shape == "BOX1") return hollow_box(d[0], d[1], d[2], d[3], d[4], d[5]);
  if (shape == "I") return i_beam(d[0], d[1], d[2], d[3], d[4], d[5]);
  if (shape == "H") return turned(i_beam(d[0] + d[1], d[2], d[2], d[3], d[1] / 2, d[1] / 2));
  if (shape == "CHAN") return flanged(d[0] - d[2], d[1], d[2], d[3], false);
  if (shape == "CHAN2") return turned(flanged(d[2] - d[1], d[3], d[1], d[0], false));
  if (shape == "T" || shape == "T2") return tee(d[0], d[1], d[2], d[3]);
  if (shape == "T1") return turned(tee(d[0], d[1] + d[2], d[2], d[3]));
  if (shape == "L") return angle_iron(d[0], d[1], d[2], d[3]);
  if (shape == "CROSS") return cruciform(d[0], d[1], d[2], d[3]);
  if (shape == "HAT") return top_hat(d[0], d[1], d[2], d[3]);
  const Value flange = (d[3] - d[2]) / 2;
  if (shape == "I1") return i_beam(d[3], d[0] + d[1], d[0] + d[1], d[1], flange, flange);
  return flanged(d[0], d[3], d[1], flange, shape == "Z");
}

}  // namespace fieldcast::decks::nastran
