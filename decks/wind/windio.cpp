#include "decks/wind/windio.hpp"

#include <algorithm>

#include "decks/readers.hpp"
#include "decks/wind/frame.hpp"
#include "decks/wind/inertia.hpp"

namespace fieldcast::decks::wind {
namespace {

/// A tower or a monopile, under the keys of either version.
struct WindIoTube {
  WindIoTube(std::string its_name, const Yaml& its_part)
      : name(std::move(its_name)),
        part(its_part),
        is_version_1(part.find("outer_shape_bem")),
        shape(part.at(is_version_1 ? "outer_shape_bem" : "outer_shape")),
        structure(part.at(is_version_1 ? "internal_structure_2d_fem" : "structure")),
        axis((is_version_1 ? shape : part).at("reference_axis")) {}

  std::string name;
  Yaml part;
  bool is_version_1;
  Yaml shape, structure, axis;
};

class WindIoReader {
 public:
  WindIoReader(std::string_view text, Deck& deck)
      : deck_(deck), sources_(deck.sources), turbine_(Yaml::parse(sources_, text)) {}

  void read() {
    const Yaml components = turbine_.at("components");
    for (const auto* key : {"floating_platform", "mooring", "jacket"})
      if (const auto part = components.find(key))
        sources_.refuse(fmt::format("components.{}", key), part->where());
    const auto tower = components.find("tower");
    const auto monopile = components.find("monopile");
    if (!tower && !monopile)
      throw InputError(components.place(), "has no tower and no monopile. Add one of them.");
    add_modes_case(deck_, components.where());

    if (monopile) add_monopile({"monopile", *monopile});
    if (tower) add_tube({"tower", *tower});
    if (!monopile) hold(deck_, 0);
    deck_.sets["base"].nodes = {0};
    deck_.sets["top"].nodes = {last_node()};
    if (tower) add_windio_rotor(turbine_, last_node(), deck_);
  }

 private:
  struct Metal {
    Value youngs_modulus;
    double poisson_ratio;
    Value density;
  };

  [[nodiscard]] int last_node() const { return static_cast<int>(deck_.nodes.size()) - 1; }

  Metal read_metal(const Yaml& name) {
    const auto materials = turbine_.at("materials").items();
    const auto found = std::ranges::find_if(
        materials, [&](const Yaml& each) { return each.at("name").text() == name.text(); });
    if (found == materials.end())
      throw InputError(name.place(), "is '{}', which is not among the materials. Add it there.",
                       name.text());
    if (found->at("E").is_list()) {
      sources_.refuse("an orthotropic material in a tower or monopile", name.where());
      return {1, 0, 1};
    }
    // G governs a beam, if it is given. It follows E, so that the Poisson's ratio stays.
    std::vector tokens{found->at("E").token(Sign::positive)};
    const double modulus = tokens[0].number;
    const auto shear = found->find("G");
    if (shear && shear->number(Sign::non_negative) > 0) tokens.push_back(shear->token());
    const double ratio =
        tokens.size() > 1 ? modulus / (2 * tokens[1].number) - 1 : found->at("nu").number();
    if (ratio <= -1 || ratio >= 0.5)
      throw InputError(found->place(),
                       "has a Poisson's ratio of {:g}. Correct G or nu, so that it lies between -1 "
                       "and 0.5.",
                       ratio);
    return {sources_.parameter(name.text() + " E", modulus, tokens), ratio,
            sources_.parameter(name.text() + " rho", found->at("rho").token(Sign::positive))};
  }

  int add_wall_material(const WindIoTube& tube, const Yaml& name) {
    if (!metals_.contains(name.text())) metals_.emplace(name.text(), read_metal(name));
    const Metal& metal = metals_.at(name.text());
    const auto outfitting = tube.structure.find("outfitting_factor");
    const Value factor = outfitting ? sources_.parameter(tube.name + " outfitting_factor",
                                                         outfitting->token(Sign::positive))
                                    : 1;
    return add_material(deck_, fmt::format("{} {}", tube.name, name.text()), metal.youngs_modulus,
                        metal.poisson_ratio, factor * metal.density);
  }

  /// Each value is a parameter with this `name` and its number, and all have one `factor`.
  Profile read_sizes(const Yaml& map, const std::string& name, const std::string& factor) {
    return read_profile(
        sources_, map, "values", Sign::non_negative, [&](const Token& token, std::size_t number) {
          const Value scale = sources_.parameter(factor, 1, {token});
          return scale * sources_.parameter(fmt::format("{} {}", name, number), token);
        });
  }

  std::vector<Profile> read_layers(const WindIoTube& tube, const std::vector<Yaml>& layers) {
    const auto factor = tube.name + " thickness";
    std::vector<Profile> profiles;
    profiles.reserve(layers.size());
    for (const auto& layer : layers) {
      if (layer.at("material").text() != layers[0].at("material").text())
        sources_.refuse("a wall with layers of different materials", layer.where());
      profiles.push_back(read_sizes(
          layer.at("thickness"),
          layers.size() == 1 ? factor
                             : fmt::format("{} layer {} thickness", tube.name, profiles.size() + 1),
          factor));
    }
    return profiles;
  }

  /// The lowest node of a tube, which stands on the one before.
  int add_foot(const Triple& place) {
    if (deck_.nodes.empty()) return add_node(deck_, place);
    const int below = last_node();
    const double gap = norm(place - deck_.nodes[below].place);
    if (gap < 1e-4) return below;
    deck_.notes.push_back(fmt::format(
        "The tower starts {:g} m from the top of the monopile, and a rigid link joins them.", gap));
    deck_.rigid_links.push_back({below, {add_node(deck_, place)}});
    return last_node();
  }

  /// It has a node at the height `cut`, if it passes through it.
  void add_tube(const WindIoTube& tube, double cut = -HUGE_VAL) {
    constexpr std::size_t most_layers = 10;
    const auto layers = tube.structure.at("layers").items();
    if (layers.empty() || layers.size() > most_layers)
      throw InputError(tube.structure.place(), "has {} layers. Give it 1 to {}.", layers.size(),
                       most_layers);
    if (const auto masses = tube.structure.find("elastic_properties.point_mass"))
      sources_.refuse("point_mass in a tower or monopile", masses->where());
    const int material = add_wall_material(tube, layers[0].at("material"));
    const auto name = tube.name + " outer_diameter";
    const Profile diameter = read_sizes(tube.shape.at("outer_diameter"), name, name);
    const auto walls = read_layers(tube, layers);
    const ReferenceAxis axis(sources_, tube.axis);

    const auto sizes_at = [&](const Course& course, int end) {
      const Value outer = course.of(diameter, end);
      Value wall;
      for (const auto& layer : walls) wall = wall + course.of(layer, end);
      if (wall.number() <= 0 || 2 * wall.number() > outer.number())
        throw InputError(layers[0].place(),
                         "has a wall of {:g} where the diameter is {:g}. Make it positive, and at "
                         "most half of that.",
                         wall.number(), outer.number());
      return Section::Sizes{{"diameter", outer}, {"wall", wall}};
    };
    auto stations = axis.stations();
    stations.push_back(axis.fraction_at(cut));
    stations.insert(stations.end(), diameter.stations().begin(), diameter.stations().end());
    for (const auto& layer : walls)
      stations.insert(stations.end(), layer.stations().begin(), layer.stations().end());

    int below = add_foot(axis.at(0));
    for (const auto& course : courses_between(stations)) {
      const Triple place = axis.at(course.top);
      if (place[2] <= deck_.nodes[below].place[2])
        throw InputError(tube.axis.place(),
                         "does not rise at z = {:g}. Make its z values increase.", place[2]);
      const int section = add_section(deck_, {.kind = Section::Kind::beam,
                                              .where = layers[0].where(),
                                              .material = material,
                                              .shape = "tube",
                                              .sizes = sizes_at(course, 0),
                                              .end_sizes = sizes_at(course, 1)});
      add_line(deck_, section, below, add_node(deck_, place), tube.name);
      below = last_node();
    }
  }

  void add_monopile(const WindIoTube& pile) {
    const auto depth = turbine_.find("environment.water_depth");
    const double mudline = depth && depth->number() != 0 ? -std::abs(depth->number()) : -HUGE_VAL;
    add_tube(pile, mudline);
    const int top = last_node();
    int held = 0;
    while (held < top && deck_.nodes[held + 1].place[2] <= mudline + 1e-9) ++held;
    if (depth && held == top)
      throw InputError(depth->place(), "buries the whole monopile. Correct it, or the pile's z.");
    for (int node = 0; node <= held; ++node) hold(deck_, node);
    deck_.sets["mudline"].nodes = {held};
    deck_.sets["transition"].nodes = {top};
    deck_.notes.push_back(
        fmt::format("The monopile is clamped at z = {:g}, {}, with no soil or water.",
                    deck_.nodes[held].place[2], held > 0 ? "the mudline" : "its lower end"));

    const auto mass_of = [&](const std::string& key) {
      const auto mass = pile.part.find(key);
      return mass ? sources_.parameter(key, mass->token(Sign::non_negative)) : 0;
    };
    // The file gives the transition piece no inertia, so it is a ring as wide as the pile.
    PointMass ring{top, mass_of("transition_piece_mass")};
    const Section& last = deck_.sections.back();
    const Value polar = ring.mass * pow(last.end_sizes.value_or(last.sizes).at("diameter") / 2, 2);
    add_tensor(ring, {polar / 2, polar / 2, polar});
    for (const auto& body : {ring, PointMass{0, mass_of("gravity_foundation_mass")}})
      if (!body.mass.is_zero()) deck_.masses.push_back(body);
  }

  Deck& deck_;
  Sources& sources_;
  Yaml turbine_;
  std::map<std::string, Metal> metals_;
};

/// Whether a line starts with the key "components", and the text not as other decks do.
bool is_windio(std::string_view text) {
  text = text.substr(0, Yaml::most_bytes);
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text[first] == '*' || text[first] == '$') return false;
  return text.starts_with("components:") || text.find("\ncomponents:") != std::string_view::npos;
}

}  // namespace
}  // namespace fieldcast::decks::wind

namespace fieldcast::decks {

const Format windio_format{wind::is_windio, [](std::string_view text, Deck& deck) {
                             wind::WindIoReader(text, deck).read();
                           }};

}  // namespace fieldcast::decks
