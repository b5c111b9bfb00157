#include "rom/load_inputs.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::rom {
namespace {

void collect_words(const Json& value, std::set<std::string>& words) {
  static const std::set<std::string> other_keys{
      "pressure",  "force",       "gravity",  "duration",     "time_step", "time",
      "type",      "geometry",    "quantity", "on",           "region",    "fix",
      "over_time", "length_unit", "solver",   "initial_state"};
  if (value.is_string()) {
    std::string word;
    for (const unsigned char letter : value.get<std::string>() + ' ') {
      if (std::isalnum(letter) != 0 || letter == '_')
        word += static_cast<char>(letter);
      else
        words.insert(std::exchange(word, ""));
    }
  }
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    // A geometry's parameters have names of the user's own.
    if (item.key() == "parameters")
      for (const auto& parameter : item.value()) collect_words(parameter, words);
    else if (!other_keys.contains(item.key()))
      collect_words(item.value(), words);
  }
}

std::vector<Expression> load_sizes(const fem::Structure& structure) {
  std::vector<Expression> sizes;
  const auto add = [&](const std::optional<fem::VectorExpression>& vector) {
    if (vector) sizes.insert(sizes.end(), vector->components().begin(), vector->components().end());
  };
  for (const auto& load : structure.loads) {
    if (load.pressure) sizes.push_back(*load.pressure);
    add(load.force);
  }
  add(structure.gravity);
  for (const auto& size : sizes)
    if (size.uses_any("t"))
      throw InputError(size.place(),
                       "depends on t, but a modal model is given its load history as it runs. "
                       "Make the load an input, and pass the history to `simulate --measured`.");
  return sizes;
}

}  // namespace

std::set<std::string> structural_words(const Json& settings) {
  std::set<std::string> words;
  collect_words(settings, words);
  return words;
}

LoadInputs find_load_inputs(const fem::Solid& solid, const Study& study) {
  const auto sizes = load_sizes(solid.structure);
  const auto stated = Json::parse(study.root.canonical());
  auto structural = structural_words(stated.at("model"));
  for (const auto& output : stated.value("outputs", Json::object()))
    collect_words(output, structural);

  LoadInputs found;
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < study.inputs.size(); ++i) {
    const auto& input = study.inputs[i];
    const bool load =
        !structural.contains(input.name) &&
        std::ranges::any_of(sizes, [&](const auto& size) { return size.uses_input(i); });
    (load ? found.loads : found.fixed).push_back(input);
    if (load) indices.push_back(i);
  }
  if (indices.empty())
    throw InputError(solid.structure.section.place(),
                     "has no load that an input alone sets, so nothing could drive a modal model. "
                     "Add one, such as [inputs.push] and a load with force = [\"push\", 0, 0].");

  fem::Solid loaded = solid;
  const fem::Loading loading(loaded);
  const auto count = std::ssize(indices);
  Eigen::VectorXd values = Eigen::VectorXd::Ones(count + 1);
  const auto loads_at = [&](const auto& fraction_of) {
    for (int j = 0; j < count; ++j)
      values[j] = loaded.inputs[indices[j]] =
          std::lerp(found.loads[j].low, found.loads[j].high, fraction_of(j));
    return loading.loads();
  };
  const auto size_of = [&](const fem::Vectors& forces) {
    return std::sqrt(solid.partition.sum(forces.squaredNorm()));
  };

  const fem::Vectors lowest = loads_at([](int) { return 0.0; });
  auto& patterns = found.patterns = fem::Vectors(lowest.rows(), count + 1);
  patterns.col(count) = lowest;
  double size = size_of(lowest);
  for (int j = 0; j < count; ++j) {
    const fem::Vectors change = loads_at([&](int i) { return i == j ? 1.0 : 0.0; }) - lowest;
    size += size_of(change);
    patterns.col(j) = change / (found.loads[j].high - found.loads[j].low);
    patterns.col(count) -= found.loads[j].low * patterns.col(j);
  }
  if (size_of(patterns.col(count)) < 1e-12 * size) patterns.col(count).setZero();

  RandomStream random(0, "linear loads");
  for (int trial = 0; trial < 16; ++trial) {
    const fem::Vectors actual = loads_at([&](int) { return random.uniform(); });
    if (size_of(actual - patterns.lazyProduct(values)) > 1e-9 * size)
      throw InputError(
          solid.structure.section.place(),
          "the loads are not linear in their inputs, as a modal model needs. Make each "
          "force or pressure itself the input, rather than what it follows from.");
  }
  return found;
}

}  // namespace fieldcast::rom
