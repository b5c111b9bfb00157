#include <algorithm>

#include "decks/model_writer.hpp"
#include "decks/polynomial.hpp"

namespace fieldcast::decks {
namespace {

class LoadWriter {
 public:
  LoadWriter(ModelWriter& writer, const Case& step)
      : writer_(writer), deck_(writer.deck), step_(step) {}

  Json table(const Loads& loads) && {
    add_nodal(loads.nodal);
    add_pressures(loads.pressures);
    for (const auto& [element, at_ends, scale] : loads.lines) {
      Json sizes;
      for (int i = 0; i < 3; ++i)
        sizes.push_back(
            scaled(writer_.along(deck_.elements[element], at_ends[0][i], at_ends[1][i]), scale));
      add_entry({{"force_per_length", sizes}}, scale, "elements", element);
    }
    if (!entries_.all.empty()) std::move(entries_).append_to(table_["loads"], writer_);
    if (!loads.gravity.empty()) add_gravity(loads.gravity);
    if (const auto& spin = loads.spin)
      table_["spin"] = {{"axis", ModelWriter::vector(spin->axis)},
                        {"through", ModelWriter::vector(spin->through)},
                        {"frequency", writer_.value(spin->revolutions)}};
    if (!loads.temperatures.empty()) add_temperature(loads.temperatures);
    return std::move(table_);
  }

 private:
  [[nodiscard]] Json scaled(const Json& size, const Scale& scale) const {
    return writer_.scaled(size, scale);
  }
  [[nodiscard]] Json scaled(const Triple& size, const Scale& scale) const {
    return {scaled(Json(size[0]), scale), scaled(Json(size[1]), scale),
            scaled(Json(size[2]), scale)};
  }

  void add_entry(Json entry, const Scale& scale, const char* kind, const Json& item) {
    if (scale.phase != 0) entry["phase"] = scale.phase;
    entries_.add(entry, kind, item);
  }

  /// A study spreads a force evenly over a group of points, but would turn a moment into forces.
  void add_nodal(std::span<const NodalLoad> loads) {
    for (const auto& [node, force, moment, scale] : loads) {
      const bool has_force = norm(force) > 0, has_moment = norm(moment) > 0;
      if ((has_force && !writer_.freedoms.is_used(node)) ||
          (has_moment && !writer_.freedoms.rotates(node)))
        throw InputError(
            deck_.sources.place(step_.where),
            "puts a {} on node {}, where no element can take it. Move or remove that load.",
            has_moment ? "moment" : "force", deck_.nodes[node].number);
      if (has_force) add_entry({{"force", scaled(force, scale)}}, scale, "nodes", node);
      if (!has_moment) continue;
      auto& entry = table_["loads"].emplace_back(
          Json{{"on", writer_.node(node)}, {"moment", scaled(moment, scale)}});
      if (scale.phase != 0) entry["phase"] = scale.phase;
    }
    for (auto& [text, shared] : entries_.all)
      for (auto& size : shared.entry["force"])
        size = size.is_number()
                   ? Json(size.get<double>() * static_cast<double>(shared.items.size()))
                   : Json(fmt::format("{} * ({})", shared.items.size(), size.get<std::string>()));
  }

  void add_pressures(std::span<const Pressure> pressures) {
    for (const auto& [face, at_corners, direction, scale] : pressures) {
      const int count = face[3] < 0 ? 3 : 4;
      Json size = at_corners[0];
      if (std::count(at_corners.begin(), at_corners.begin() + count, at_corners[0]) < count) {
        std::vector<Triple> places(count);
        for (int a = 0; a < count; ++a) places[a] = deck_.nodes[face[a]].place;
        const auto formula = polynomial_through(places, std::span(at_corners).first(count));
        if (!formula)
          throw InputError(deck_.sources.place(step_.where),
                           "has a pressure at node {} that is not linear across its face, which is "
                           "not supported. Give each face one pressure.",
                           deck_.nodes[face[0]].number);
        size = *formula;
      }
      Json entry;
      if (!direction) entry["pressure"] = scaled(size, scale);
      for (int i = 0; direction && i < 3; ++i)
        entry["traction"].push_back(scaled(size, {(*direction)[i] * scale.value, scale.curve}));
      add_entry(std::move(entry), scale, "faces", face);
    }
  }

  /// Formulas are exempt from the check that gravity is in the study's units.
  void add_gravity(std::span<const Gravity> all) {
    for (int i = 0; i < 3; ++i) {
      std::string sum = "0";
      for (const auto& [acceleration, scale] : all)
        sum.append(" + ").append(ModelWriter::bracketed(scaled(Json(acceleration[i]), scale)));
      table_["gravity"].push_back(sum);
    }
  }

  /// A formula is much quicker to evaluate than a field on the mesh.
  void add_temperature(const std::vector<double>& rises) {
    const auto formula = writer_.polynomial_over_elements(rises);
    if (!formula)
      table_["nodal_temperatures"] = rises;
    else if (*formula != "0")
      table_["temperature"] = *formula;
    writer_.numbers_nodes = writer_.numbers_nodes || !formula;
  }

  ModelWriter& writer_;
  const Deck& deck_;
  const Case& step_;
  Json table_ = Json::object();
  SharedEntries entries_;
};

}  // namespace

Json load_case_of(ModelWriter& writer, const Case& step, const Loads& loads) {
  return LoadWriter(writer, step).table(loads);
}

}  // namespace fieldcast::decks
