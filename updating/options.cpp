#include "updating/options.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/expression.hpp"

namespace fieldcast::updating {
namespace {

Triple read_triple(const Setting& setting) {
  const auto items = setting.list(3);
  return {items[0].number(), items[1].number(), items[2].number()};
}

Sensor read_sensor(const std::string& name, const Section& section) {
  Sensor sensor{
      name, read_triple(measured(section.at("at"), measures::length)), {}, section.place()};
  const auto direction = section.at("direction");
  if (!direction.is_text())
    sensor.direction = unit_direction(read_triple(direction), direction.place());
  else if (const auto named = named_direction(direction.text()))
    sensor.direction = *named;
  else
    throw InputError(direction.place(),
                     R"('{}' is not a direction. Write "x", "-y" or the like, or [x, y, z].)",
                     direction.text());
  return sensor;
}

Distribution read_prior(const Setting& setting, const Input& input) {
  auto prior = parse_distribution(setting.text(), setting.place());
  if (prior.text.find("uniform") != std::string::npos || prior.text.find('(') == std::string::npos)
    throw InputError(setting.place(),
                     "an input's range and scale give it an even prior already. Set those, or "
                     "write normal(mean, sd) or another distribution with a peak.");
  if (prior.share_between(input.low, input.high) < 1e-6)
    throw InputError(setting.place(), "lies outside the range of {}, {:g} to {:g}. Check its unit.",
                     input.name, input.low, input.high);
  return prior;
}

}  // namespace

std::optional<Triple> named_direction(std::string_view name) {
  const double sign = name.starts_with('-') || name.ends_with('-') ? -1 : 1;
  const auto letter = name.find_first_not_of("+-");
  if (letter == std::string_view::npos || letter != name.find_last_not_of("+-") || name.size() > 2)
    return std::nullopt;
  const int axis = std::tolower(static_cast<unsigned char>(name[letter])) - 'x';
  if (axis < 0 || axis > 2) return std::nullopt;
  Triple direction{};
  direction[axis] = sign;
  return direction;
}

Triple unit_direction(const Triple& vector, const Place& place) {
  const double length = std::hypot(vector[0], vector[1], vector[2]);
  if (!(length > 0) || !std::isfinite(length))
    throw InputError(place, "gives a direction that has no length. Correct its numbers.");
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

const std::map<std::string, double>& length_units() {
  static const std::map<std::string, double> metres{
      {"m", 1}, {"cm", 1e-2}, {"mm", 1e-3}, {"in", 0.0254}, {"ft", 0.3048}};
  return metres;
}

Options::Options(const Study& study)
    : model(study.name), metre(study.units.per_si(measures::length)) {
  const auto table = study.root.find("update");
  if (!table) return;
  const auto section = table->section();
  std::vector<std::string> names;
  names.reserve(study.inputs.size());
  for (const auto& input : study.inputs) names.push_back(input.name);

  if (const auto setting = section.find("model")) model = setting->text();
  if (const auto setting = section.find("parameters")) {
    for (const auto& item : setting->list()) parameters.push_back(item.choice(names));
    if (parameters.empty())
      throw InputError(setting->place(), "is empty. Name the inputs to update, or leave it out.");
  }
  if (const auto setting = section.find("priors"))
    for (const auto& [name, prior] : setting->section().entries()) {
      const auto found = std::find(names.begin(), names.end(), name);
      if (found == names.end())
        throw InputError(prior.place(), "is not an input. {}", suggest(name, names));
      priors[name] = read_prior(prior, study.inputs[found - names.begin()]);
    }
  if (const auto setting = section.find("hold")) hold = setting->flag();

  if (const auto setting = section.find("sensors"))
    for (const auto& [name, sensor] : setting->section().entries())
      sensors.push_back(read_sensor(name, sensor.section()));
  if (const auto setting = section.find("nodes")) nodes = setting->file();
  if (const auto setting = section.find("length_unit"))
    length_unit = length_units().at(setting->choice({"m", "cm", "mm", "in", "ft"}));

  const auto read = [&](const char* key, double& value, Bounds bounds) {
    if (const auto setting = section.find(key)) value = Expression(*setting, {}, "", bounds)({});
  };
  read("relative_sd", relative_sd, {0, 1});
  read("shape_sd", shape_sd, {0, 1});
  read("shape_weight", shape_weight, non_negative);
  read("min_mac", min_mac, {0, 1, true});
  if (const auto setting = section.find("discretisation")) {
    const auto choice = setting->choice({"automatic", "finer", "none"});
    if (choice == "finer") discretisation = Discretisation::finer;
    if (choice == "none") discretisation = Discretisation::none;
  }
  if (const auto setting = section.find("samples"))
    samples = static_cast<int>(setting->integer(fewest_samples, most_samples));
  if (const auto setting = section.find("seed")) seed = setting->integer(0, INT64_MAX);
  section.reject_unknown_keys();
}

}  // namespace fieldcast::updating
