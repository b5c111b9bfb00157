#include "decks/wind/exports.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "decks/wind/input_file.hpp"

namespace fieldcast::decks::wind {

std::string with_tower_modes(const std::filesystem::path& tower_file, const Json& modes) {
  Sources sources;
  const InputFile tower(sources, sources.open(tower_file));
  std::map<const char*, std::pair<std::size_t, double>> changes;  // A word's length, and its value.
  for (const auto& mode : modes)
    for (int power = 2; const double coefficient : mode.at("coefficients")) {
      const auto word =
          tower.at(fmt::format("{}({})", mode.at("name").get<std::string>(), power++))[0];
      changes[word.data()] = {word.size(), coefficient};
    }
  const std::string& text = sources.files()[0].text;
  std::string copy;
  const char* done = text.data();
  for (const auto& [start, change] : changes) {
    copy.append(done, start).append(fmt::format("{:.7f}", change.second));
    done = start + change.first;
  }
  return copy.append(done, text.data() + text.size());
}

std::string superelement_file(const Json& superelement) {
  const auto row_of = [](const Json& row) {
    return fmt::format("{:.12e}\n", fmt::join(row.get<std::vector<double>>(), " "));
  };
  auto text = fmt::format(
      "!A Craig-Bampton superelement about the point ({}), in SI units\n!Dimension: {}\n",
      fmt::join(superelement.at("at").get<std::vector<double>>(), ", "),
      superelement.at("mass").size());
  for (const auto& [heading, key] : {std::pair{"Mass matrix", "mass"},
                                     {"Stiffness matrix", "stiffness"},
                                     {"Damping matrix", "damping"},
                                     {"Weight constant", "weight"},
                                     {"Weight stiffness", "weight_stiffness"}}) {
    text += fmt::format("\n!{}\n", heading);
    for (const auto& row : superelement.at(key)) text += row_of(row);
  }
  return text;
}

}  // namespace fieldcast::decks::wind
