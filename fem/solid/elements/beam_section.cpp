#include "fem/solid/elements/beam_section.hpp"

#include <numbers>

#include "core/settings.hpp"
#include "core/units.hpp"

namespace fieldcast::fem {
namespace {

using SectionType = BeamSection::Type;

/// Cowper's shear area of a thin-walled box or I, across its two `flanges` of some `breadth`, whose
/// centre lines lie a `depth` apart. `webs` is the thickness of all its webs together.
std::string walled_shear_area(bool is_box, std::string_view breadth, std::string_view flanges,
                              std::string_view depth, std::string_view webs) {
  const auto m = fmt::format("(2 * {} * {} / ({} * {}))", breadth, flanges, depth, webs);
  const auto spread =
      fmt::format(fmt::runtime(is_box ? "10 * {0} * (3 + {{nu}} + 3 * {0})"
                                      : "5 * {0} * (6 + 8 * {{nu}} + (6 + 9 * {{nu}}) * {0})"),
                  m);
  return fmt::format(
      "{1} * {2} * (1 + {0}) * 10 * (1 + {{nu}}) * (1 + 3 * {0})^2 / (12 + 11 * {{nu}} + "
      "{0} * (72 + 66 * {{nu}} + {0} * (150 + 135 * {{nu}} + 90 * {0} * (1 + {{nu}}))) + ({3} / "
      "{1})^2 * {4})",
      m, depth, webs, breadth, spread);
}

/// Each type's properties, as formulas of its width b, height h, flange f and web w. The shear
/// areas of round sections are Cowper's, and the rectangle's torsion constant is Roark's.
std::array<std::string, 6> property_formulas(SectionType type) {
  const std::string ring = "pi * ({h} - {f}) * {f}";
  const std::string ring_shear =
      "pi * ({h} - {f}) * {f} * 6 * (1 + {nu}) / (7 + 6 * {nu} + (20 + 12 * {nu}) * "
      "((1 - 2 * {f} / {h}) / (1 + (1 - 2 * {f} / {h})^2))^2)";
  const std::string ring_moment = "pi / 8 * ({h} - {f}) * {f} * (({h} - {f})^2 + {f}^2)";
  switch (type) {
    case SectionType::rectangle:
      return {"{b} * {h}",
              "{b} * {h} * 5 / 6",
              "{b} * {h} * 5 / 6",
              "max({b}, {h}) * min({b}, {h})^3 * (1 / 3 - 0.21 * min({b} / {h}, {h} / {b}) * "
              "(1 - min({b} / {h}, {h} / {b})^4 / 12))",
              "{b} * {h}^3 / 12",
              "{h} * {b}^3 / 12"};
    case SectionType::box:
      return {"{b} * {h} - ({b} - 2 * {w}) * ({h} - 2 * {f})",
              walled_shear_area(true, "({h} - {f})", "{w}", "({b} - {w})", "2 * {f}"),
              walled_shear_area(true, "({b} - {w})", "{f}", "({h} - {f})", "2 * {w}"),
              "2 * (({b} - {w}) * ({h} - {f}))^2 / (({b} - {w}) / {f} + ({h} - {f}) / {w}) + "
              "2 * (({b} - {w}) * {f}^3 + ({h} - {f}) * {w}^3) / 3",
              "({b} * {h}^3 - ({b} - 2 * {w}) * ({h} - 2 * {f})^3) / 12",
              "({h} * {b}^3 - ({h} - 2 * {f}) * ({b} - 2 * {w})^3) / 12"};
    case SectionType::i:
      return {"2 * {b} * {f} + ({h} - 2 * {f}) * {w}",
              "2 * {b} * {f} * 5 / 6",
              walled_shear_area(false, "{b}", "{f}", "({h} - {f})", "{w}"),
              "(2 * {b} * {f}^3 + ({h} - 2 * {f}) * {w}^3) / 3",
              "({b} * {h}^3 - ({b} - {w}) * ({h} - 2 * {f})^3) / 12",
              "(2 * {f} * {b}^3 + ({h} - 2 * {f}) * {w}^3) / 12"};
    default:
      return {ring,        ring_shear,
              ring_shear,  "pi / 4 * ({h} - {f}) * {f} * (({h} - {f})^2 + {f}^2)",
              ring_moment, ring_moment};
  }
}

}  // namespace

BeamSection::BeamSection(const Section& section, std::span<const Input> inputs,
                         const Expression& poisson_ratio)
    : place_(section.place()),
      type_(static_cast<Type>(choice_index(
          section.at("type"), {"tube", "circle", "rectangle", "box", "i", "general"}))) {
  const auto read = [&](const char* key, const Measure& measure = measures::length) {
    return Expression(measured(section.at(key), measure), inputs, "xyz", positive);
  };
  const auto derive = [&](std::string formula) {
    // An input may have a coordinate's name, where the study uses no coordinates.
    const bool placed =
        poisson_ratio.uses_any("xyz") ||
        std::ranges::any_of(dimensions_, [](const auto& each) { return each.uses_any("xyz"); });
    return Expression(std::move(formula), inputs, place_,
                      poisson_ratio.field() ? "xyzT"
                      : placed              ? "xyz"
                                            : "")
        .in(poisson_ratio.field());
  };
  const auto optional = [&](const char* key, const Measure& measure = measures::length) {
    return section.find(key) ? read(key, measure) : Expression();
  };
  if (type_ == Type::general) {
    dimensions_ = {optional("width"),
                   optional("height"),
                   Expression(),
                   Expression(),
                   optional("torsion_modulus", measures::section_modulus),
                   read("area", measures::area)};
    const auto shear_area = [&](const char* key) {
      // Without one, the beam is all but rigid in shear, as in Euler and Bernoulli's theory.
      return section.find(key) ? read(key, measures::area)
                               : derive(fmt::format("1e3 * ({})", dimensions_.back().text()));
    };
    properties_ = {dimensions_.back(),
                   shear_area("shear_area_y"),
                   shear_area("shear_area_z"),
                   read("torsion_constant", measures::second_moment),
                   read("iy", measures::second_moment),
                   read("iz", measures::second_moment)};
    dimensions_.insert(dimensions_.end(), properties_.begin() + 1, properties_.end());
    return;
  }

  if (is_round()) {
    dimensions_.assign(2, read("diameter"));
    dimensions_.resize(4, type_ == Type::tube
                              ? read("wall")
                              : derive(fmt::format("({}) / 2", dimensions_[0].text())));
  } else {
    dimensions_ = {read("width"), read("height")};
    const bool one_wall = type_ == Type::box && !section.find("flange") && !section.find("web");
    for (const auto* key : {"flange", "web"})
      dimensions_.push_back(type_ == Type::rectangle ? Expression()
                                                     : read(one_wall ? "wall" : key));
  }
  dimensions_.emplace_back();
  const auto text = [&](int i) { return fmt::format("({})", dimensions_[i].text()); };
  for (const auto& formula : property_formulas(type_))
    properties_.push_back(
        derive(fmt::format(fmt::runtime(formula), fmt::arg("b", text(0)), fmt::arg("h", text(1)),
                           fmt::arg("f", text(2)), fmt::arg("w", text(3)),
                           fmt::arg("nu", fmt::format("({})", poisson_ratio.text())))));
  if (!section.find("shear_coefficient")) return;
  dimensions_.push_back(read("shear_coefficient", measures::ratio));
  properties_[shear_area_y] = properties_[shear_area_z] =
      derive(fmt::format("({}) * ({})", dimensions_.back().text(), properties_[area].text()));
}

void BeamSection::require_stresses() const {
  for (const int i : {0, 1, 4})
    if (type_ == Type::general && dimensions_[i].text() == Expression().text())
      throw InputError(place_,
                       "has no outline, and a stress or strain output needs one. Add its width, "
                       "height and torsion_modulus, or ask for section forces.");
}

BeamSection::Sizes BeamSection::at(std::span<const double> inputs, const Locals& place) const {
  const auto size = [&](int i) { return dimensions_[i](inputs, place); };
  Sizes sizes{type_, size(0), size(1), size(2), size(3), size(4)};
  if (2 * sizes.flange > sizes.height || (type_ == Type::i ? 1 : 2) * sizes.web > sizes.width)
    throw InputError(place_,
                     "has walls of {:g} and {:g} in an outline of only {:g} by {:g}. Give all of "
                     "its sizes in one unit, or state their units.",
                     sizes.web, sizes.flange, sizes.width, sizes.height);
  for (int i = 0; i < 6; ++i) sizes.properties[i] = properties_[i](inputs, place);
  return sizes;
}

/// Jourawski's formula for the shear forces, and Saint-Venant's stresses for the torque.
Eigen::Vector2d BeamSection::Sizes::shear_stress(const Vector6& forces, const Fibre& fibre) const {
  const Eigen::Vector2d place(fibre.y, fibre.z);
  const Eigen::Vector2d around(-fibre.z, fibre.y);
  const Eigen::Vector2d mean = forces.segment<2>(1) / properties[area];
  if (type == Type::box || type == Type::i) return shear_in_walls(forces, fibre);
  if (type == Type::general)
    return forces.segment<2>(1)
               .cwiseQuotient(properties.segment<2>(1).cwiseMin(properties[area] / 1.5))
               .cwiseProduct(Eigen::Vector2d::Ones() - place.cwiseAbs2()) +
           (torsion_modulus > 0 ? forces[3] / torsion_modulus : 0) * around.normalized();
  if (type == Type::rectangle) {
    const double ratio = std::min(width / height, height / width);
    Eigen::Vector2d peaks = Eigen::Vector2d::Constant(
        3 * forces[3] / (width * height * std::min(width, height)) *
        (1 + ratio * (0.6095 + ratio * (0.8865 + ratio * (-1.8023 + 0.91 * ratio)))));
    peaks[width > height ? 1 : 0] *= 0.742 + 0.258 * std::pow(ratio, 2.2);
    return (1.5 * mean + peaks.cwiseProduct(around))
        .cwiseProduct(Eigen::Vector2d::Ones() - place.cwiseAbs2());
  }
  const double bore = 1 - 2 * flange / height;
  const Eigen::Vector2d radial = type == Type::tube ? place.normalized() : place;
  return 4.0 / 3 * (1 + bore / (1 + bore * bore)) * (mean - mean.dot(radial) * radial) +
         forces[3] * height / 2 / properties[torsion] * around;
}

/// The shear flow along the thin walls of a box or an I.
Eigen::Vector2d BeamSection::Sizes::shear_in_walls(const Vector6& forces,
                                                   const Fibre& fibre) const {
  const double y = fibre.y * width / 2;
  const double z = fibre.z * height / 2;
  const double inner = height / 2 - flange;
  const double lever = (height - flange) / 2;
  const double by_y = forces[1] / properties[iz];
  const double by_z = forces[2] / properties[iy];
  const double twist = forces[3] / properties[torsion];
  const double side = std::copysign(1.0, y);
  const double face = std::copysign(1.0, z);
  const bool in_flange = std::abs(z) > inner * (1 + 1e-9);
  const double across = (width * width / 4 - y * y) / 2;
  const double down = (inner * inner - z * z) / 2;
  if (type == Type::i)
    return in_flange ? Eigen::Vector2d(by_y * across - face * twist * flange +
                                           by_z * face * side * (width / 2 - std::abs(y)) * lever,
                                       0)
                     : Eigen::Vector2d(
                           0, by_z * (width * flange * lever / web + down) + side * twist * web);
  const double flow = forces[3] / (2 * (width - web) * (height - flange));
  const double reach = (width - web) / 2;
  return in_flange ? Eigen::Vector2d(by_y * (across + inner * web * reach / flange) -
                                         by_z * face * y * lever - face * flow / flange,
                                     0)
                   : Eigen::Vector2d(0, by_z * (down + width / 2 * flange * lever / web) -
                                            by_y * side * z * reach + side * flow / web);
}

Point BeamSection::Sizes::stress(const Vector6& forces, const Fibre& fibre) const {
  const Eigen::Vector2d shear = shear_stress(forces, fibre);
  return {forces[0] / properties[area] + forces[4] * fibre.z * height / 2 / properties[iy] -
              forces[5] * fibre.y * width / 2 / properties[iz],
          shear[0], shear[1]};
}

std::vector<Fibre> BeamSection::Sizes::critical_fibres(const Vector6& forces) const {
  std::vector<Fibre> fibres;
  if (type == Type::tube || type == Type::circle) {
    constexpr int steps = 24;
    // The first fibre is the one that bending stretches most.
    const double first = std::atan2(forces[4], -forces[5]);
    for (int i = 0; i < steps; ++i) {
      const double angle = first + 2 * std::numbers::pi * i / steps;
      fibres.push_back({std::cos(angle), std::sin(angle)});
    }
    return fibres;
  }
  const double side = type == Type::i ? web / width : 1;
  const double inner = 1 - 2 * flange / std::max(height, 1e-300);
  for (const double sign : {1, -1}) {
    for (const double y : {1.0, 0.0, -1.0, side / 2, -side / 2}) fibres.push_back({y, sign});
    for (const double z : {inner, inner / 2, 0.0, -inner / 2, -inner})
      fibres.push_back({sign * side, z});
  }
  return fibres;
}

}  // namespace fieldcast::fem
