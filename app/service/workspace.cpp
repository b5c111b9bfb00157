#include "app/service/workspace.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/service/router.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/json_text.hpp"

namespace fieldcast::service {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_model = 16 << 20;

/// The allowed top-level keys. A list keeps a new key from naming a file unchecked, and keeps a
/// client from writing another program's settings.
const std::vector<std::string> vetted_keys{"format",    "name",     "description", "time_unit",
                                           "horizon",   "warm_up",  "tables",      "parameters",
                                           "variables", "classes",  "objects",     "links",
                                           "outputs",   "ensemble", "replay",      "data"};

/// A text search, so that a model with a syntax error is still listed and its error reported.
bool is_plant_file(const fs::path& file) {
  return is_regular_file(file) && file_size(file) <= largest_model &&
         read_file(file).find("\"objects\"") != std::string::npos;
}

const Json& member_of(const Json& parent, const char* key) {
  static const Json absent;
  return parent.contains(key) ? parent[key] : absent;
}

/// Collects every "artifact.use" at any depth, which covers those inherited from classes.
void collect_artifacts(const Json& node, std::vector<std::string>& references) {
  if (!node.is_object()) return;
  if (const auto& use = member_of(member_of(node, "artifact"), "use"); use.is_string())
    references.push_back(use);
  for (const auto& child : node) collect_artifacts(child, references);
}

/// Caps the data links' timeouts, or a link that is down would block a request for ten minutes.
std::string with_short_timeouts(const std::string& text) {
  constexpr int most_seconds = 3;
  auto model = Json::parse(text);
  if (!member_of(model, "data").is_object()) return text;
  for (auto& link : model["data"]) {
    const auto& patience = member_of(link, "patience");
    if (link.contains("type") && link["type"] != "file" &&
        (patience.is_null() || (patience.is_number() && patience > most_seconds)))
      link["patience"] = most_seconds;
  }
  return model.dump();
}

}  // namespace

Workspace::Workspace(const fs::path& folder, const fs::path& store)
    : folder_(weakly_canonical(absolute(folder.empty() ? store / "models" : folder))),
      cache_(store) {
  if (!folder.empty() && !is_directory(folder))
    throw InputError({.key = "--workspace"}, "'{}' is not a folder. Make it, or name another.",
                     folder.string());
}

bool Workspace::holds(const fs::path& path) const {
  const auto is_hidden = [](const fs::path& part) {  // ".." counts as hidden too.
    return part != "." && part.string().starts_with('.');
  };
  if (path.is_absolute() || std::any_of(path.begin(), path.end(), is_hidden) ||
      std::ranges::any_of(path.string(), [](unsigned char letter) { return letter < ' '; }))
    return false;
  std::error_code error;
  const auto within = weakly_canonical(folder_ / path, error).lexically_relative(folder_);
  return !error && std::none_of(within.begin(), within.end(), is_hidden);
}

fs::path Workspace::file_of(const std::string& name) const {
  constexpr std::size_t longest = 200;
  if (name.size() > longest || name.find('/') != std::string::npos || !holds(name + ".json"))
    throw Rejection(400,
                    "a model's name has at most {} bytes, no '/' and no leading '.', and its file "
                    "must lie in the workspace.",
                    longest);
  return folder_ / (name + ".json");
}

std::vector<std::string> Workspace::names() const {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder_, none)) {
    const auto& file = entry.path();
    try {
      if (file.extension() == ".json" && holds(file.filename()) && is_plant_file(file))
        names.push_back(file.stem());
    } catch (const InputError&) {
      // Another user's file must not hide the rest.
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string Workspace::read(const std::string& name) const {
  const auto file = file_of(name);
  if (!is_plant_file(file)) throw Rejection(404, "there is no such model. /models lists them.");
  return read_file(file);
}

std::vector<std::string> Workspace::confine(const std::string& name,
                                            const std::string& text) const {
  const auto file = name + ".json";
  const auto model = parse_json(text, file);
  if (!member_of(model, "objects").is_object())
    throw InputError({file}, R"(is no plant model, since it has no "objects". Add some.)");
  for (const auto& item : model.items())
    if (std::ranges::count(vetted_keys, item.key()) == 0)
      throw InputError({file, 0, item.key()}, "unknown key. {}", suggest(item.key(), vetted_keys));

  const auto check = [&](const std::string& key, const Json& path) {
    if (path.is_string() && !holds(path.get<std::string>()))
      throw InputError({file, 0, key},
                       "{} is outside the workspace, or hidden. Copy the file into the workspace, "
                       "and give its path from there.",
                       path.dump());
  };
  check("replay", member_of(model, "replay"));
  check("ensemble.posterior", member_of(member_of(model, "ensemble"), "posterior"));
  for (const auto& table : member_of(model, "tables").items())
    check("tables." + table.key(), table.value());
  for (const auto& link : member_of(model, "data").items())
    check("data." + link.key() + ".file", member_of(link.value(), "file"));

  std::vector<std::string> artifacts;
  collect_artifacts(model, artifacts);
  for (const auto& reference : artifacts) check("artifact.use", reference);
  std::erase_if(artifacts, [](const auto& reference) { return reference.ends_with(".fcast"); });
  return artifacts;
}

void Workspace::save(const std::string& name, const std::string& text,
                     const std::string& revision) {
  const auto file = weakly_canonical(file_of(name));
  confine(name, text);  // A study on offer may run the file as it stands.
  const std::scoped_lock lock(saving_);
  create_directories(folder_);
  if (revision.empty() || !exists(file)) {
    if (!write_new_file(file, text))
      throw Rejection(409, "'{}.json' exists already. Choose another name.", name);
  } else if (is_plant_file(file) && digest(read_file(file)) == revision) {
    write_file(file, text);
  } else {
    throw Rejection(409, "'{}.json' has changed since it was opened. Save under another name.",
                    name);
  }
}

std::unique_ptr<twin::Plant> Workspace::open(const std::string& name,
                                             const std::string& text) const {
  const auto file = file_of(name);
  // A name that the store lacks would be tried as a file in the server's own folder.
  for (const auto& reference : confine(name, text)) {
    try {
      static_cast<void>(cache_.file_of(reference));
    } catch (const Rejection&) {
      throw InputError({name + ".json", 0, "artifact.use"},
                       "the store holds no '{}'. Publish it with `fieldcast run`, or name a .fcast "
                       "file in the workspace.",
                       reference);
    }
  }
  return std::make_unique<twin::Plant>(
      std::make_shared<twin::Sources>(with_short_timeouts(text), file, cache_.store().folder()));
}

}  // namespace fieldcast::service
