#include "twin/plant/document.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/error.hpp"

namespace fieldcast::twin {
namespace {

constexpr int deepest_nesting = 40;
constexpr std::size_t most_objects = 20'000;

/// A namespace: the model itself, or a frame within it.
struct Frame {
  const Json& body;
  const Frame* outer;
  std::string prefix;

  [[nodiscard]] const Json* member(const std::string& table, const std::string& name) const {
    return body.contains(table) && body[table].contains(name) && !body[table][name].is_null()
               ? &body[table][name]
               : nullptr;
  }
};

/// Like a merge patch, but keeps each null: it may be meant for what a frame's object inherits.
void overlay(Json& base, const Json& own) {
  if (!base.is_object() || !own.is_object()) {
    base = own;
    return;
  }
  if (own.contains("class")) base.erase("like");
  if (own.contains("like")) base.erase("class");
  for (const auto& entry : own.items()) overlay(base[entry.key()], entry.value());
}

class Flattener {
 public:
  explicit Flattener(std::string file) : file_(std::move(file)) {}

  Json flatten(const Json& document) {
    if (!document.is_object()) throw InputError({file_}, "must hold one object, in braces.");
    flat_ = document;
    flat_.erase("classes");
    for (const char* table : {"parameters", "variables", "objects"}) flat_[table] = Json::object();
    flat_["links"] = Json::array();
    expand({document, nullptr, ""}, 0);
    flat_["objects"] = std::move(objects_);
    return std::move(flat_);
  }

 private:
  [[nodiscard]] Place at(const std::string& key) const { return {file_, 0, key}; }

  const Json& table_of(const Frame& frame, const std::string& key) const {
    static const Json empty = Json::object();
    if (!frame.body.contains(key)) return empty;
    if (!frame.body[key].is_object())
      throw InputError(at(frame.prefix + key), "must be an object in braces, with a key for each.");
    return frame.body[key];
  }

  std::string text_of(const Json& value, const std::string& key) const {
    if (!value.is_string()) throw InputError(at(key), "is {}. Write a name.", value.dump());
    return value.get<std::string>();
  }

  /// The class or object that `path` names in this frame itself, with all that it inherits.
  std::optional<Json> inside(const Frame& frame, const std::string& table, const std::string& path,
                             int depth) const {
    const auto dot = path.find('.');
    const auto name = path.substr(0, dot);
    const Json* found = frame.member(table, name);
    if (found == nullptr) return std::nullopt;
    auto resolved = resolve(*found, frame, table + "." + frame.prefix + name, depth + 1);
    if (dot == std::string::npos) return resolved;
    return inside({resolved, &frame, frame.prefix + name + "."}, table, path.substr(dot + 1),
                  depth + 1);
  }

  Json resolve(Json own, const Frame& frame, const std::string& key, int depth) const {
    if (depth > deepest_nesting)
      throw InputError(at(key), "inherits from itself, or contains itself. Break the circle.");
    if (!own.is_object() || own.contains("class") == own.contains("like"))
      throw InputError(at(key), R"(needs either a "class", or another object that it is "like".)");
    const std::string word = own.contains("like") ? "like" : "class";
    const std::string table = own.contains("like") ? "objects" : "classes";
    const auto parent = text_of(own[word], key + "." + word);
    own.erase(word);

    std::optional<Json> base;
    auto known = word == "class" ? library_classes : std::vector<std::string>();
    if (word == "class") known.emplace_back("Frame");
    if (std::ranges::count(known, parent) > 0) base = Json{{"class", parent}};
    for (const Frame* scope = &frame; scope != nullptr && !base; scope = scope->outer)
      base = inside(*scope, table, parent, depth);
    if (!base) {
      for (const Frame* scope = &frame; scope != nullptr; scope = scope->outer)
        for (const auto& entry : table_of(*scope, table).items()) known.push_back(entry.key());
      throw InputError(at(key + "." + word), "'{}' is not known. {}", parent,
                       suggest(parent, known));
    }
    overlay(*base, own);
    return std::move(*base);
  }

  void expand(const Frame& frame, int depth) {
    for (const char* table : {"parameters", "variables"})
      for (const auto& entry : table_of(frame, table).items())
        if (!entry.value().is_null()) flat_[table][frame.prefix + entry.key()] = entry.value();
    for (const auto& entry : table_of(frame, "classes").items()) {
      const auto key = "classes." + frame.prefix + entry.key();
      if (std::ranges::count(library_classes, entry.key()) > 0 || entry.key() == "Frame")
        throw InputError(at(key), "is a class of the library. Choose another name.");
      static_cast<void>(resolve(entry.value(), frame, key, depth));
    }
    for (const auto& entry : table_of(frame, "objects").items()) {
      if (entry.value().is_null()) continue;
      const auto name = frame.prefix + entry.key();
      if (entry.key().empty() || entry.key().find('.') != std::string::npos)
        throw InputError(at("objects." + name), "a name cannot be empty or hold a dot. Rename it.");
      if (names_.size() >= most_objects)
        throw InputError({file_}, "has more than {} objects. Split the model.", most_objects);
      names_.push_back(name);
      auto object = resolve(entry.value(), frame, "objects." + name, depth);
      if (object["class"] == "Frame") {
        expand_frame({object, &frame, name + "."}, name, depth + 1);
      } else {
        // Merging drops the null values.
        objects_.emplace_back(name, Json()).second.merge_patch(object);
        ports_[name] = {name, name};
      }
    }
    if (frame.body.contains("links")) link(frame);
  }

  void expand_frame(const Frame& frame, const std::string& name, int depth) {
    static const std::vector<std::string> keys{"class", "classes",    "objects",   "links",
                                               "entry", "parameters", "variables", "exit",
                                               "label", "position"};
    for (const auto& entry : frame.body.items())
      if (std::ranges::count(keys, entry.key()) == 0)
        throw InputError(at("objects." + frame.prefix + entry.key()), "unknown key. {}",
                         suggest(entry.key(), keys));
    expand(frame, depth);
    Ports ports;
    for (const bool is_entry : {true, false})
      if (const auto* word = is_entry ? "entry" : "exit"; frame.body.contains(word))
        (is_entry ? ports.entry : ports.exit) =
            port(frame, frame.body[word], is_entry, "objects." + frame.prefix + word);
    ports_[name] = ports;
  }

  /// The object at which parts enter or leave what `name` stands for.
  std::string port(const Frame& frame, const Json& name, bool is_entry,
                   const std::string& key) const {
    const auto full = frame.prefix + text_of(name, key);
    const auto found = ports_.find(full);
    if (found == ports_.end())
      throw InputError(at(key), "there is no object '{}'. {}", full, suggest(full, names_));
    const auto& object = is_entry ? found->second.entry : found->second.exit;
    if (object.empty())
      throw InputError(at(key), R"(the frame '{}' has no "{}". Name one of its objects as that.)",
                       full, is_entry ? "entry" : "exit");
    return object;
  }

  void link(const Frame& frame) {
    const auto key = frame.prefix + "links";
    const auto& chains = frame.body["links"];
    const auto is_chain = [](const Json& chain) { return chain.is_array() && chain.size() > 1; };
    if (!chains.is_array() || !std::all_of(chains.begin(), chains.end(), is_chain))
      throw InputError(at(key), R"(must be a list of chains, such as [["In", "Press", "Out"]].)");
    for (const auto& chain : chains)
      for (std::size_t i = 1; i < chain.size(); ++i)
        flat_["links"].push_back(
            Json::array({port(frame, chain[i - 1], false, key), port(frame, chain[i], true, key)}));
  }

  struct Ports {
    std::string entry;
    std::string exit;
  };
  std::string file_;
  Json flat_;
  Json::object_t objects_;  ///< Added to directly, since a look-up searches them all.
  std::vector<std::string> names_;
  std::map<std::string, Ports> ports_;
};

}  // namespace

Json flatten_plant(const Json& document, const std::string& file) {
  return Flattener(file).flatten(document);
}

}  // namespace fieldcast::twin
