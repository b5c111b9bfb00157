#include <fmt/ranges.h>

#include <Eigen/QR>
#include <algorithm>

#include "decks/model_writer.hpp"

namespace fieldcast::decks {
namespace {

/// The formula in x, y and z of the least degree, up to 2, that gives these values at these places.
std::optional<std::string> polynomial_through(std::span<const Triple> places,
                                              const Eigen::VectorXd& values) {
  const double spread = values.maxCoeff() - values.minCoeff();
  if (spread == 0) return fmt::format("{}", values[0]);
  double reach = 0;
  for (const auto& place : places) reach = std::max(reach, norm(place - places[0]));
  if (reach == 0) return std::nullopt;
  // Each term is the product of two of 1, x, y and z.
  constexpr std::array<std::array<int, 2>, 10> terms{
      {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}, {1, 1}, {2, 2}, {3, 3}}};
  std::array<std::string, 4> names{"1"};
  for (int i = 0; i < 3; ++i)
    names[i + 1] = fmt::format("(({} - ({})) / {})", "xyz"[i], places[0][i], reach);
  for (const int count : {4, 10}) {
    Eigen::MatrixXd basis(values.size(), count);
    for (int row = 0; row < basis.rows(); ++row) {
      const Triple own = 1 / reach * (places[row] - places[0]);
      const std::array factors{1.0, own[0], own[1], own[2]};
      for (int k = 0; k < count; ++k) basis(row, k) = factors[terms[k][0]] * factors[terms[k][1]];
    }
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> fit(basis);
    const Eigen::VectorXd weights = fit.setThreshold(1e-4).solve(values);
    // A curve through too few places could be anything between them.
    if (count > 4 && values.size() <= fit.rank() + 2) break;
    if (!((basis * weights - values).cwiseAbs().maxCoeff() <= 1e-4 * spread)) continue;
    std::vector<std::string> parts(count);
    for (int k = 0; k < count; ++k)
      parts[k] = fmt::format("({}) * {} * {}", weights[k], names[terms[k][0]], names[terms[k][1]]);
    return fmt::format("{}", fmt::join(parts, " + "));
  }
  return std::nullopt;
}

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
    for (auto& [text, shared] : entries_) {
      auto& [entry, kind, items] = shared;
      entry["on"] = writer_.place(kind, std::move(items));
      table_["loads"].push_back(std::move(entry));
    }
    if (!loads.gravity.empty()) add_gravity(loads.gravity);
    if (const auto& spin = loads.spin)
      table_["spin"] = {{"axis", ModelWriter::vector(spin->axis)},
                        {"through", ModelWriter::vector(spin->through)},
                        {"frequency", writer_.value(spin->revolutions)}};
    if (!loads.temperatures.empty()) add_temperature(loads.temperatures);
    return std::move(table_);
  }

 private:
  /// `size` is a number or a formula.
  [[nodiscard]] Json scaled(const Json& size, Scale scale) const {
    if (scale.curve >= 0) {
      const auto& curve = deck_.curves[scale.curve];
      if (!curve.empty() &&
          std::ranges::all_of(curve, [&](const auto& point) { return point[1] == curve[0][1]; }))
        scale = {curve[0][1] * scale.value};
    }
    if (size == 0 || (size.is_number() && scale.curve < 0))
      return writer_.value(size.get<double>() * scale.value);
    auto text = fmt::format("({}) * {}", size.is_string() ? size.get<std::string>() : size.dump(),
                            writer_.formula(scale.value));
    if (scale.curve < 0) return text;
    text += " * interp(t";
    for (const auto& [time, factor] : deck_.curves[scale.curve])
      text += fmt::format(", {}, {}", time, factor);
    return text + ")";
  }
  [[nodiscard]] Json scaled(const Triple& size, const Scale& scale) const {
    return {scaled(Json(size[0]), scale), scaled(Json(size[1]), scale),
            scaled(Json(size[2]), scale)};
  }

  /// Places with equal entries share one, unless one of them comes twice.
  void add_entry(Json entry, const Scale& scale, const char* kind, const Json& item) {
    if (scale.phase != 0) entry["phase"] = scale.phase;
    auto text = entry.dump();
    auto key = item;
    if (key.is_array()) std::sort(key.begin(), key.end());
    text += std::to_string(repeats_[text + key.dump()]++);
    entries_.try_emplace(std::move(text), std::move(entry), kind, Json::array())
        .first->second.items.push_back(item);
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
    for (auto& [text, shared] : entries_)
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
        const auto formula =
            polynomial_through(places, Eigen::VectorXd::Map(at_corners.data(), count));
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
      for (const auto& [acceleration, scale] : all) {
        const auto part = scaled(Json(acceleration[i]), scale);
        sum += fmt::format(" + ({})", part.is_string() ? part.get<std::string>() : part.dump());
      }
      table_["gravity"].push_back(sum);
    }
  }

  void add_temperature(std::span<const double> rises) {
    std::vector<Triple> places;
    std::vector<double> values;
    for (int node = 0; node < std::ssize(rises); ++node) {
      if (!writer_.freedoms.is_in_element(node)) continue;
      places.push_back(deck_.nodes[node].place);
      values.push_back(rises[node]);
    }
    const auto formula =
        polynomial_through(places, Eigen::VectorXd::Map(values.data(), std::ssize(values)));
    if (!formula)
      throw InputError(
          deck_.sources.place(step_.where),
          "has temperatures that are not uniform, linear or quadratic in space, which is "
          "not supported. Remove them, and give the study a temperature_from.");
    if (*formula != "0") table_["temperature"] = *formula;
  }

  struct Shared {
    Shared(Json entry, const char* kind, Json items)
        : entry(std::move(entry)), kind(kind), items(std::move(items)) {}
    Json entry;
    const char* kind;
    Json items;
  };

  ModelWriter& writer_;
  const Deck& deck_;
  const Case& step_;
  Json table_ = Json::object();
  std::map<std::string, Shared> entries_;
  std::map<std::string, int> repeats_;
};

}  // namespace

Json load_case_of(ModelWriter& writer, const Case& step, const Loads& loads) {
  return LoadWriter(writer, step).table(loads);
}

}  // namespace fieldcast::decks
