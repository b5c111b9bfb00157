#include "fem/heat/load_term.hpp"

namespace fieldcast::fem::heat {

using LoadReader = std::unique_ptr<LoadTerm>(const Section&, const LoadContext&);
LoadReader read_boundary, read_source, read_inductor;

/// Add new types at the end: checkpoints store the terms' heat flows in this order.
constexpr auto load_types = std::to_array<std::pair<const char*, LoadReader*>>(
    {{"boundaries", read_boundary}, {"sources", read_source}, {"induction", read_inductor}});

std::vector<std::shared_ptr<const LoadTerm>> read_load_terms(const Section& model,
                                                             const LoadContext& context) {
  std::vector<std::shared_ptr<const LoadTerm>> terms;
  for (const auto& [key, read] : load_types)
    for (const auto& section : model.sections(key)) {
      const auto name = section.find("name");
      auto term = read(section, context);
      term->name = name ? name->text() : "";
      term->place = section.place();
      terms.push_back(std::move(term));
    }
  return terms;
}

void LoadTerm::add_effects(std::size_t input, Effects& effects) const {
  for (const Law* law : laws()) effects.add_if(law->uses_input(input), Effect::load);
}

std::vector<Point> LoadTerm::sample_points(const Mesh& mesh, std::span<const double> /*inputs*/,
                                           int count) const {
  return spread_over(mesh.cells, mesh.points, count);
}

std::optional<Law> LoadContext::law(const Section& section, std::string_view key,
                                    const Measure& measure, const std::string& locals,
                                    Bounds bounds) const {
  const auto setting = section.find(key);
  if (!setting) return std::nullopt;
  Law result(measured(*setting, measure), inputs, locals + 't', bounds);
  if (!transient && result.uses_any("t"))
    throw InputError(result.place(),
                     "depends on the time t, but the model is steady. Add a duration.");
  return result;
}

}  // namespace fieldcast::fem::heat
