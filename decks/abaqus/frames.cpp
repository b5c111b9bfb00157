// Local axes: *ORIENTATION and *TRANSFORM.

#include <numbers>

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// From the points a and b, and the origin c of a rectangular system.
Orientation frame_through(const Model& model, const Scope& scope, const Card& card, char system,
                          const std::array<Triple, 3>& points) {
  const auto& [a, b, c] = points;
  Orientation orientation{{scope.placement.point(system == 'R' ? c : a)}, system};
  Axes axes = axes_from(a - c, b - c);
  if (system != 'R') {
    const auto about = axes_along(b - a);
    axes = {about[1], about[2], about[0]};
  }
  if (!(norm(axes[2]) > 0))
    model.fail(card.where, "{} has points that define no axes. Move them apart, and off one line.",
               card.title());
  for (int i = 0; i < 3; ++i) orientation.frame.axes[i] = along(scope.placement.axes, axes[i]);
  return orientation;
}

void read_orientation_card(Model& model, const Scope& scope, const Card& card) {
  auto& orientation = model.orientations[scope.prefix + name_of(model.required(card, "NAME"))];
  const auto rows = rows_of(card, 2);
  model.allow(card, "SYSTEM", "RECTANGULAR R CYLINDRICAL C SPHERICAL S");
  model.allow(card, "DEFINITION", "COORDINATES");
  const auto system = card.get("SYSTEM", "R");
  if (!is_among(system.substr(0, 1), "R C S") ||
      card.get("DEFINITION", "COORDINATES") != "COORDINATES")
    return;
  if (rows[0].size() == 1 && !parse_number(rows[0][0]))
    return model.refuse(card, " from a distribution");
  orientation =
      frame_through(model, scope, card, system[0],
                    {model.triple(rows[0], 0), model.triple(rows[0], 3), model.triple(rows[0], 6)});
  if (!rows[1][0].empty()) orientation.turn_axis = model.motion(rows[1][0]) % 3;
  orientation.turn = model.number(rows[1][1], 0);
}

/// Both programs apply a transform throughout the deck, wherever it stands.
void read_transform_card(Model& model, const Scope& scope, const Card& card) {
  model.allow(card, "TYPE", "R C S");
  const auto type = card.get("TYPE", "R");
  const auto nodes = model.nodes_named(scope, model.required(card, "NSET"));
  if (!is_among(type, "R C S")) return;
  const auto row = rows_of(card, 1)[0];
  const auto frame =
      frame_through(model, scope, card, type[0], {model.triple(row, 0), model.triple(row, 3), {}});
  auto& all = model.deck.axes;
  for (const int node : nodes) {
    if (const auto axes = frame.at(model.place(node)); all.empty() || all.back() != axes)
      all.push_back(axes);
    model.deck.nodes[node].axes = static_cast<int>(all.size()) - 1;
  }
}

}  // namespace

Triple turned(const Triple& vector, const Triple& axis, double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  double cosine = std::cos(angle), sine = std::sin(angle);
  // Quarter turns are exact, so that faces which should meet do.
  if (std::fmod(degrees, 90) == 0) {
    cosine = std::round(cosine);
    sine = std::round(sine);
  }
  return cosine * vector + sine * cross(axis, vector) + (1 - cosine) * dot(axis, vector) * axis;
}

Axes axes_along(const Triple& direction) {
  return axes_from(direction, global_axes[std::abs(normalized(direction)[1]) < 0.9 ? 1 : 2]);
}

Axes Orientation::at(const Triple& point) const {
  Axes axes = frame.axes;
  const Triple arm = point - frame.origin;
  const Triple around = cross(axes[2], arm);
  if (system != 'R' && norm(around) > 1e-12 * norm(arm))
    axes = axes_from(system == 'C' ? cross(around, axes[2]) : arm, around);
  else if (system == 'S' && norm(arm) > 0)
    axes = axes_along(arm);
  const Triple pivot = axes[turn_axis];
  for (auto& axis : axes) axis = turned(axis, pivot, turn);
  return axes;
}

const Orientation* orientation_of(const Model& model, const Scope& scope, const Card& card) {
  const auto* name = card.find("ORIENTATION");
  if (!name) return nullptr;
  return &model.entry_named(model.orientations, scope, name->value, "orientation").second;
}

void read_frames(Model& model, const Scope& scope) {
  for (const auto* card : scope.take("ORIENTATION")) read_orientation_card(model, scope, *card);
  for (const auto* card : scope.take("TRANSFORM")) read_transform_card(model, scope, *card);
}

}  // namespace fieldcast::decks::abaqus
