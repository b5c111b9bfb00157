#include "decks/wind/frame.hpp"
#include "decks/wind/inertia.hpp"
#include "decks/wind/windio.hpp"

namespace fieldcast::decks::wind {
namespace {

/// Adds a component's `elastic_properties`, which are stated in some `axes` about an `origin`.
void add_windio_body(const std::string& name, const Yaml& properties, int top, const Triple& origin,
                     const Axes& axes, Deck& deck) {
  const auto location = properties.at("location").items();
  const auto inertia = properties.at("inertia").items();
  if (location.size() != 3 || (inertia.size() != 3 && inertia.size() != 6))
    throw InputError(
        properties.place(),
        "is not a whole rigid body. Give its location 3 values, and its inertia 3 or 6.");
  PointMass body{
      top, deck.sources.parameter(name + " mass", properties.at("mass").token(Sign::non_negative)),
      origin + along(axes, {location[0].number(), location[1].number(), location[2].number()})};
  std::array<Value, 6> tensor;
  for (std::size_t i = 0; i < inertia.size(); ++i)
    tensor[i] = inertia[i].number(i < 3 ? Sign::non_negative : Sign::any);
  add_tensor(body, tensor, axes);
  deck.masses.push_back(std::move(body));
}

/// A blade's mass, lumped along its reference axis, in its own axes and from its root.
std::vector<Particle> lump_windio_blade(const ReferenceAxis& axis, const Profile& per_length) {
  constexpr int count = 1000;
  std::vector<Particle> particles(count);
  for (int i = 0; i < count; ++i) {
    const double middle = (i + 0.5) / count;
    const double length = norm(axis.at((i + 1.0) / count) - axis.at(1.0 * i / count));
    particles[i] = {per_length.at(middle) * length, axis.at(middle)};
  }
  return particles;
}

}  // namespace

void add_windio_rotor(const Yaml& turbine, int top, Deck& deck) {
  auto& sources = deck.sources;
  const Yaml components = turbine.at("components");
  const auto hub = components.find("hub.elastic_properties");
  const auto drivetrain = components.find("drivetrain.elastic_properties");
  const auto blade = components.find("blade.structure.elastic_properties.inertia_matrix");
  if (!hub || !drivetrain || !blade) {
    deck.notes.emplace_back(
        "The rotor and nacelle are left out, because the file lacks windIO 2's elastic_properties "
        "of the hub, drivetrain or blade. A study can add them as [[model.masses]] on the set "
        "\"top\".");
    return;
  }

  // The tilt and the cone are positive when they lead the blades away from the tower.
  const auto orientation = turbine.find("assembly.rotor_orientation");
  const double side = orientation && lower_case(orientation->text()) == "downwind" ? 1 : -1;
  const Yaml shape = components.at("drivetrain.outer_shape");
  const Axes shaft = shaft_axes(side * degree * shape.at("uptilt").number(), 0);
  const Triple apex{side * shape.at("overhang").number(), 0, shape.at("distance_tt_hub").number()};
  if (const auto yaw = components.find("yaw.elastic_properties"))
    add_windio_body("yaw", *yaw, top, {}, global_axes, deck);
  add_windio_body("drivetrain", *drivetrain, top, {}, global_axes, deck);
  add_windio_body("hub", *hub, top, apex, shaft, deck);

  Value factor;
  const Profile per_length =
      read_profile(sources, *blade, "mass", Sign::non_negative, [&](const Token& token, auto) {
        factor = sources.parameter("blade mass", 1, {token});
        return token.number;
      });
  const auto lumps =
      lump_windio_blade({sources, components.at("blade.reference_axis")}, per_length);
  const auto stated = turbine.find("assembly.number_of_blades");
  const int blades =
      stated ? read_whole(sources, stated->token().text, "number_of_blades", 1, 9) : 3;
  const double cone = side * degree * components.at("hub.cone_angle").number();
  const Triple root{0, 0, components.at("hub.diameter").number(Sign::non_negative) / 2};
  std::vector<Particle> particles;
  particles.reserve(blades * lumps.size());
  for (int i = 0; i < blades; ++i) {
    const Axes axes = blade_axes(shaft, 360 * degree * i / blades, cone);
    for (const auto& [mass, offset] : lumps)
      particles.push_back({mass, apex + along(axes, root + offset)});
  }
  deck.masses.push_back(body_of(top, particles, factor));
  deck.notes.emplace_back("The rotor and nacelle are rigid, and the rotor is locked.");
}

}  // namespace fieldcast::decks::wind
