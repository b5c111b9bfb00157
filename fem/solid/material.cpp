#include "fem/solid/material.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "core/units.hpp"
#include "fem/plausibility.hpp"

namespace fieldcast::fem {
namespace {

Material read_elastic_material(const Section& section, std::span<const Input> inputs,
                               const std::shared_ptr<const TemperatureField>& temperature,
                               bool of_deck) {
  const auto read = [&](const Setting& setting, const Measure& measure, Bounds bounds = {}) {
    return Expression(measured(setting, measure), inputs, temperature ? "xyzT" : "xyz", bounds)
        .in(temperature);
  };
  const auto read_three = [&](const Setting& setting, const Measure& measure, Bounds bounds = {}) {
    const auto items = setting.list(3);
    return std::array{read(items[0], measure, bounds), read(items[1], measure, bounds),
                      read(items[2], measure, bounds)};
  };
  Material material;
  material.place = section.place();
  if (const auto name = section.find("name")) material.name = name->text();
  if (const auto modulus = section.at("youngs_modulus"); modulus.is_list()) {
    material.orthotropy = {
        .youngs_moduli = read_three(modulus, measures::stress, positive),
        .poisson_ratios = read_three(section.at("poisson_ratio"), measures::ratio),
        .shear_moduli = read_three(section.at("shear_modulus"), measures::stress, positive),
        .axes = LocalAxes(section, inputs, "xyz")};
    material.youngs_modulus = material.orthotropy->youngs_moduli[0];
  } else {
    material.youngs_modulus = read(modulus, measures::stress, positive);
    material.poisson_ratio =
        read(section.at("poisson_ratio"), measures::ratio, {.low = -1, .high = 0.5});
  }
  if (const auto density = section.find("density"))
    material.density = read(*density, measures::density, of_deck ? non_negative : positive);
  if (const auto strength = section.find("yield_strength"))
    material.yield_strength = read(*strength, measures::stress, positive);
  if (const auto expansion = section.find("thermal_expansion")) {
    if (material.orthotropy && expansion->is_list()) {
      material.orthotropy->expansions = read_three(*expansion, measures::expansion);
      material.thermal_expansion.emplace(1);
    } else {
      material.thermal_expansion = read(*expansion, measures::expansion);
    }
  }
  // Thermal keys are accepted, so that one material table serves every kind of model.
  for (const auto* key : {"conductivity", "specific_heat"}) static_cast<void>(section.find(key));
  if (!of_deck) refuse_unreal_material(section, inputs);
  return material;
}

bool any_uses(std::span<const Expression> formulas, std::size_t input) {
  return std::ranges::any_of(formulas, [&](const auto& each) { return each.uses_input(input); });
}

}  // namespace

LocalAxes::LocalAxes(const Section& section, std::span<const Input> inputs,
                     std::string_view locals) {
  if (const auto axes = section.find("axes"))
    for (const auto& axis : axes->list(2)) given_.emplace_back(axis, inputs, locals);
}

Eigen::Matrix3d LocalAxes::operator()(std::span<const double> inputs, const Locals& place) const {
  if (is_global()) return Eigen::Matrix3d::Identity();
  const Point first = given_[0](inputs, place).normalized();
  const Point third = first.cross(given_[1](inputs, place).normalized());
  if (third.norm() < 1e-6)
    throw InputError(given_[1].place(),
                     "is parallel to the first axis, or one of them has no length. Give two "
                     "different directions, such as [[1, 0, 0], [0, 1, 0]].");
  Eigen::Matrix3d axes;
  axes << first, third.normalized().cross(first), third.normalized();
  return axes;
}

bool LocalAxes::uses_input(std::size_t index) const {
  return std::ranges::any_of(given_, [&](const auto& axis) { return axis.uses_input(index); });
}

Matrix6 Material::compliance(std::span<const double> inputs, const Locals& place) const {
  Matrix6 result = Matrix6::Zero();
  if (!orthotropy) {
    const double ratio = poisson_ratio(inputs, place);
    result.topLeftCorner<3, 3>().setConstant(-ratio);
    result.diagonal().array() += 1 + ratio;
    return result / youngs_modulus(inputs, place);
  }
  for (int k = 0; const auto& [i, j] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
    result(k, k) = 1 / orthotropy->youngs_moduli[k](inputs, place);
    result(i, j) = result(j, i) = -orthotropy->poisson_ratios[k](inputs, place) * result(i, i);
    result(stress_index[i][j], stress_index[i][j]) =
        0.5 / orthotropy->shear_moduli[k++](inputs, place);
  }
  if (result.topLeftCorner<3, 3>().llt().info() != Eigen::Success)
    throw InputError(orthotropy->poisson_ratios[0].place(),
                     "the three Poisson's ratios are too large for these moduli: some strain would "
                     "have negative energy. Give them in the order 12, 13, 23.");
  return result;
}

Point Material::expansion(std::span<const double> inputs, const Locals& place) const {
  Point result = Point::Constant(thermal_expansion ? (*thermal_expansion)(inputs, place) : 0);
  for (int i = 0; orthotropy && i < 3; ++i) result[i] *= orthotropy->expansions[i](inputs, place);
  return result;
}

Stress Material::strain_weights(const Point& direction, const Eigen::Matrix3d& own_axes,
                                std::span<const double> inputs, const Locals& place) const {
  const Point own = own_axes.transpose() * direction;
  Stress weights =
      mandel_map(own_axes) * compliance(inputs, place) * to_mandel(own * own.transpose());
  weights.tail<3>() *= std::numbers::sqrt2;
  return weights;
}

std::vector<Expression> Material::elastic_constants() const {
  if (!orthotropy) return {youngs_modulus, poisson_ratio};
  std::vector<Expression> all;
  for (const auto& three :
       {orthotropy->youngs_moduli, orthotropy->poisson_ratios, orthotropy->shear_moduli})
    all.insert(all.end(), three.begin(), three.end());
  return all;
}

bool Material::elasticity_uses(std::size_t input) const {
  return any_uses(elastic_constants(), input) || (orthotropy && orthotropy->axes.uses_input(input));
}

bool Material::expansion_uses(std::size_t input) const {
  return (thermal_expansion && thermal_expansion->uses_input(input)) ||
         (orthotropy && any_uses(orthotropy->expansions, input));
}

std::vector<Material> read_materials(const Section& model, std::span<const Input> inputs,
                                     const std::shared_ptr<const TemperatureField>& temperature) {
  static_cast<void>(model.at("materials"));
  std::vector<Material> materials;
  for (const auto& entry : model.sections("materials")) {
    auto material =
        read_elastic_material(entry, inputs, temperature, model.find("deck").has_value());
    if (!material.name.empty() && std::ranges::count(materials, material.name, &Material::name) > 0)
      throw InputError(entry.at("name").place(),
                       "is another material's name too. Give each its own.");
    materials.push_back(std::move(material));
  }
  return materials;
}

int choose_material(const Section& entry, std::span<const Material> materials) {
  const auto chosen = entry.find("material");
  if (!chosen && materials.size() == 1) return 0;
  std::vector<std::string> names;
  for (const auto& material : materials)
    if (!material.name.empty()) names.push_back(material.name);
  if (!chosen || names.empty())
    throw InputError(chosen ? chosen->place() : entry.place(),
                     "needs one of the materials. Give that a name = \"steel\" or the like, and "
                     "write material = \"steel\" here.");
  return static_cast<int>(std::ranges::find(materials, chosen->choice(names), &Material::name) -
                          materials.begin());
}

}  // namespace fieldcast::fem
