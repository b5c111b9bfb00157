#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/json_text.hpp"
#include "core/text_file.hpp"
#include "twin/plant/document.hpp"
#include "twin/plant/library.hpp"
#include "twin/plant/machine.hpp"
#include "twin/plant/plant.hpp"

// How a plant is read, saved and reported on. plant.cpp runs it.
namespace fieldcast::twin {
namespace {

Section flat_section(const Sources& sources) {
  const auto file = sources.file.string();
  auto path = sources.file;
  path.replace_extension(".json");
  return Section::parse(flatten_plant(parse_json(sources.text, file), file).dump(), path);
}

template <class Class>
bool is_a(const Object& object) {
  return dynamic_cast<const Class*>(&object) != nullptr;
}

bool takes_parts(const Object& object) {
  return !is_a<PartSource>(object) && !is_a<Resource>(object) && !is_a<FormulaMonitor>(object);
}

bool gives_parts(const Object& object) {
  return !is_a<PartSink>(object) && !is_a<Resource>(object) && !is_a<FormulaMonitor>(object);
}

/// Whether parts can come back to where they were, or must wait for each other.
bool can_deadlock(const std::vector<std::unique_ptr<Object>>& objects) {
  std::map<const Object*, std::size_t> links_left;
  std::vector<const Object*> reached;
  for (const auto& object : objects) {
    if (is_a<Assembly>(*object)) return true;
    if ((links_left[object.get()] = object->predecessors.size()) == 0)
      reached.push_back(object.get());
  }
  for (std::size_t i = 0; i < reached.size(); ++i)
    for (const Object* next : reached[i]->successors)
      if (--links_left[next] == 0) reached.push_back(next);
  return reached.size() < objects.size();
}

}  // namespace

Plant::Plant(const std::shared_ptr<Sources>& sources, Behaviours behaviours)
    : Plant(sources, std::move(behaviours), flat_section(*sources)) {}

Plant::Plant(const std::shared_ptr<Sources>& sources, Behaviours behaviours, const Section& root)
    : FileModel(sources, root),
      floor_(scope_, *sources_, std::move(behaviours)),
      warm_up_end_(
          floor_.engine.add_timer<&Plant::end_warm_up>(*this, "plant", "warm", measuring)) {
  for (const auto& [name, setting] : root.at("variables").section().entries()) {
    const auto [value, unit] = value_and_unit(setting);
    Formula initial(value, scope_, {namespace_of(name), name});
    variables_.emplace_back(&scope_.define(name, setting.place()), std::move(initial));
    floor_.variables.insert(variables_.back().first);
    description_.states.push_back({name, unit});
  }
  scope_.define("wip", root.place(), Symbol{.function = [this](auto /*arguments*/) {
                  double parts = 0;
                  for (const auto& object : floor_.objects)
                    if (object->holds_stock()) parts += object->mean_count();
                  return parts;
                }});
  read_objects(root);

  if (const auto outputs = root.find("outputs")) {
    for (const auto& [name, setting] : outputs->section().entries()) {
      const auto [value, unit] = value_and_unit(setting);
      add_output(name, Formula(value, scope_), unit);
    }
  } else {
    for (const auto& object : floor_.objects)
      if (is_a<PartSink>(*object))
        add_output(object->name + ".throughput", Formula(object->statistics.at(1).second));
  }
  floor_.note_reader(root.place());
  floor_.check_attributes();
  if (const auto log = root.find("replay")) floor_.engine.replay(*sources_->log(*log));
  seal(root);
  description_.accumulates = true;

  // So that a size out of bounds is found on opening.
  begin(nominal_values(description_.inputs), {});
  clear(0);
}

Plant::~Plant() = default;

void Plant::read_objects(const Section& root) {
  static const std::map<std::string, ObjectMaker*> makers{
      {"Source", make_object<PartSource>}, {"Buffer", make_object<Buffer>},
      {"Router", make_object<Router>},     {"Machine", make_object<Machine>},
      {"Assembly", make_object<Assembly>}, {"Conveyor", make_object<Conveyor>},
      {"Resource", make_object<Resource>}, {"Monitor", make_object<FormulaMonitor>},
      {"Sink", make_object<PartSink>}};
  const auto entries = root.at("objects").section().entries();
  if (entries.empty())
    throw InputError(root.place(), R"(is no plant model, since it has no "objects". Add some.)");
  for (const auto& [name, setting] : entries) {
    const auto section = setting.section();
    auto& object = floor_.objects.emplace_back(
        makers.at(section.at("class").text())(floor_, name, setting.place()));
    floor_.by_name[name] = object.get();
    if (auto* monitor = dynamic_cast<FormulaMonitor*>(object.get())) monitors_.push_back(monitor);
    // For a display alone.
    static_cast<void>(section.find("label"));
    static_cast<void>(section.find("position"));
  }
  read_links(root);
  for (const auto& [name, setting] : entries) {
    Object* object = floor_.by_name[name];
    object->read(setting.section());
    if (auto* source = dynamic_cast<PartSource*>(object); source && source->follows_events())
      followers_.push_back(source);
    floor_.note_reader(setting.place());
  }
  may_deadlock_ = can_deadlock(floor_.objects);
}

void Plant::read_links(const Section& root) {
  for (const auto& link : root.at("links").list()) {
    auto& from = *floor_.by_name.at(link.list()[0].text());
    auto& to = *floor_.by_name.at(link.list()[1].text());
    if (!gives_parts(from))
      throw InputError(from.place, "gives no parts. Remove its link to '{}'.", to.name);
    if (!takes_parts(to))
      throw InputError(to.place, "takes no parts. Remove the link from '{}'.", from.name);
    if (std::ranges::count(from.successors, &to) > 0)
      throw InputError(from.place, "is linked to '{}' twice. Remove one link.", to.name);
    from.successors.push_back(&to);
    to.predecessors.push_back(&from);
  }
  for (const auto& object : floor_.objects)
    if (gives_parts(*object) && object->successors.empty())
      throw InputError(object->place, "has nowhere to send its parts. Link it on, or to a Sink.");
}

void Plant::save(const std::filesystem::path& file) const {
  auto document = parse_json(sources_->text, sources_->file.string());
  document["format"] = 1;
  write_file(file, document.dump(2) + "\n");
}

void Plant::report(Json& findings) const {
  std::int64_t unfinished = 0;
  auto& all = (findings["objects"] = Json::object()).get_ref<Json::object_t&>();
  all.reserve(floor_.objects.size());
  for (const auto& object : floor_.objects) {
    auto& figures = all.emplace_back(object->name, Json()).second;
    for (const auto& [key, value] : object->statistics) figures[key] = value();
    if (object->holds_stock()) unfinished += object->count();
  }
  if (const Object* busiest = bottleneck()) findings["bottleneck"] = busiest->name;
  findings["unfinished"] = unfinished;
}

std::unique_ptr<Plant> open_plant(const std::filesystem::path& file,
                                  const std::filesystem::path& store, Behaviours behaviours) {
  return std::make_unique<Plant>(std::make_shared<Sources>(read_text(file), file, store),
                                 std::move(behaviours));
}

}  // namespace fieldcast::twin
