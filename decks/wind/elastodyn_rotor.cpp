#include <algorithm>

#include "decks/wind/column.hpp"
#include "decks/wind/elastodyn.hpp"
#include "decks/wind/frame.hpp"
#include "decks/wind/inertia.hpp"

namespace fieldcast::decks::wind {
namespace {

struct BladeMass {
  Profile per_length;
  Value factor;
};

std::optional<BladeMass> read_blade_mass(std::string_view name, Deck& deck) {
  auto& sources = deck.sources;
  const auto text = include_if_present(deck, name);
  if (!text) {
    sources.refuse(fmt::format("the missing blade file '{}', which belongs beside this one", name),
                   name);
    return std::nullopt;
  }
  const InputFile blade(sources, *text);
  const Row& heading = blade.heading("BlFract");
  const std::size_t column = std::ranges::find(heading, "bmassden", lower_case) - heading.begin();
  if (column == heading.size())
    throw InputError(sources.place(heading[0]), "has no column BMassDen. Restore its heading.");
  std::vector<double> stations;
  std::vector<Value> values;
  for (const auto& row : blade.table(&blade.at("NBlInpSt"), column + 1, &heading)) {
    stations.push_back(read_number(sources, row[0], "BlFract").number);
    values.emplace_back(read_number(sources, row[column], "BMassDen", Sign::positive).number);
  }
  return BladeMass{{sources, heading[0], std::move(stations), std::move(values)},
                   blade.parameter("AdjBlMs", Sign::positive)};
}

/// The inertia about a body's centre, from the setting `name`, which is about an axis some
/// `distance` from it.
Value central_moment(const InputFile& main, const std::string& name, const Value& stated,
                     const Value& mass, double distance, const Sources& sources) {
  const Value least = mass * (distance * distance);
  if (stated.number() < (1 - 1e-6) * least.number())
    throw InputError(sources.place(main.at(name)[0]),
                     "{} is less than the {:g} that the offset mass alone gives. Raise it.", name,
                     least.number());
  return max(stated - least, 0);
}

void add_elastodyn_nacelle(const InputFile& main, int top, double yaw, Deck& deck) {
  deck.masses.push_back({top, main.parameter("YawBrMass", Sign::non_negative)});
  const Triple centre{main.number("NacCMxn").number, main.number("NacCMyn").number,
                      main.number("NacCMzn").number};
  PointMass nacelle{top, main.parameter("NacMass", Sign::non_negative),
                    along(shaft_axes(0, yaw), centre)};
  add_moment(nacelle,
             central_moment(main, "NacYIner", main.parameter("NacYIner", Sign::non_negative),
                            nacelle.mass, std::hypot(centre[0], centre[1]), deck.sources),
             global_axes[2]);
  deck.masses.push_back(std::move(nacelle));
}

}  // namespace

void add_elastodyn_rotor(const InputFile& main, int top, Deck& deck) {
  const auto number = [&](std::string_view name) { return main.number(name).number; };
  const double yaw = degree * main.optional_number("NacYaw");
  add_elastodyn_nacelle(main, top, yaw, deck);

  const int blades = main.whole("NumBl", 1, 3);
  const Axes shaft = shaft_axes(degree * number("ShftTilt"), yaw);
  const double azimuth =
      degree * (main.optional_number("Azimuth") - main.optional_number("AzimB1Up"));
  const double undersling = blades == 2 ? main.optional_number("UndSling") : 0;
  const Triple apex =
      Triple{0, 0, number("Twr2Shft")} + (number("OverHang") - undersling) * shaft[0];

  PointMass hub{top, main.parameter("HubMass", Sign::non_negative),
                apex + number("HubCM") * shaft[0]};
  Value hub_moment = main.parameter("HubIner", Sign::non_negative);
  if (blades == 2) {
    // Older layouts have one inertia, about the teeter pin, which then serves for both axes.
    const bool has_both = main.find("HubIner_Teeter") != nullptr;
    const std::string name = has_both ? "HubIner_Teeter" : "HubIner";
    const Value teeter =
        central_moment(main, name, has_both ? main.parameter(name, Sign::non_negative) : hub_moment,
                       hub.mass, undersling - number("HubCM"), deck.sources);
    add_moment(hub, teeter, blade_axes(shaft, azimuth, 0)[1]);
    if (!has_both) hub_moment = teeter;
  }
  add_moment(hub, hub_moment + main.parameter("GenIner", Sign::non_negative), shaft[0]);
  deck.masses.push_back(std::move(hub));

  const double root = main.number("HubRad", Sign::non_negative).number;
  const double length = number("TipRad") - root;
  if (length <= 0)
    throw InputError(deck.sources.place(main.at("TipRad")[0]),
                     "TipRad leaves no blade. Make it more than HubRad.");
  const int count = main.whole("BldNodes", 1, most_stations);
  std::map<std::string_view, std::optional<BladeMass>> files;
  for (int blade = 1; blade <= blades; ++blade) {
    const auto own = [&](std::string_view name) { return fmt::format("{}({})", name, blade); };
    const Triple span = blade_axes(shaft, azimuth + 360 * degree * (blade - 1) / blades,
                                   degree * number(own("PreCone")))[2];
    deck.masses.push_back(
        {top, main.parameter(own("TipMass"), Sign::non_negative), apex + (root + length) * span});

    const auto name = main.at(own("BldFile"))[0];
    if (!files.contains(name)) files.emplace(name, read_blade_mass(name, deck));
    const auto& mass = files.at(name);
    if (!mass) continue;
    // ElastoDyn lumps a blade at the middles of equal parts.
    std::vector<Particle> particles(count);
    for (int i = 0; i < count; ++i) {
      const double fraction = (i + 0.5) / count;
      particles[i] = {mass->per_length.at(fraction) * length / count,
                      apex + (root + fraction * length) * span};
    }
    deck.masses.push_back(body_of(top, particles, mass->factor));
  }
}

}  // namespace fieldcast::decks::wind
