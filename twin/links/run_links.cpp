#include "twin/links/run_links.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "twin/definition/file_model.hpp"

namespace fieldcast::twin {
namespace {

/// Null where there is none, or `object` is no object.
const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

std::optional<std::string> link_for_table(const Json& series) {
  const auto& table = member_of(series, "table");
  return table.is_string() ? link_name_in(table.get<std::string>()) : std::nullopt;
}

}  // namespace

RunLinks::RunLinks(const Simulator& model, const Json& request, const Services& services)
    : model_(model.description()),
      given_(request),
      services_(services),
      data_(member_of(request, "data")),
      files_read_{model_.reference} {
  if (const auto* file_model = dynamic_cast<const FileModel*>(&model)) {
    links_ = file_model->sources().links();
    std::ranges::copy(file_model->sources().files(), std::back_inserter(files_read_));
  }
  if (data_.is_string()) {
    files_read_.push_back(std::filesystem::absolute(data_.get<std::string>()));
    data_ = files_read_.back().string();
  }
  if (!data_.is_null()) {
    const auto root = data_.is_string()
                          ? Section::read(data_.get<std::string>())
                          : Section::parse(Json{{"data", data_}}.dump(), "request.json");
    for (auto& [name, link] : read_links(root)) links_[name] = std::move(link);
    root.reject_unknown_keys();
  }

  const auto& readings = member_of(request, "readings");
  if (readings.contains("link")) readings_ = &use(readings["link"], "readings");
  for (const char* key : {"table", "lines"})
    if (const auto& file = member_of(readings, key); file.is_string())
      files_read_.emplace_back(file.get<std::string>());

  // A request may hold long series, and is copied only if it must change.
  const auto has_link = [](const Json& owner) {
    const auto& inputs = member_of(owner, "inputs");
    return std::any_of(inputs.begin(), inputs.end(),
                       [](const Json& series) { return link_for_table(series).has_value(); });
  };
  const auto& what_ifs = member_of(request, "what_if");
  const auto& state = member_of(request, "state");
  if (has_link(request) || std::any_of(what_ifs.begin(), what_ifs.end(), has_link) ||
      state.contains("link")) {
    resolved_ = request;
    resolve_series(resolved_);
    if (!what_ifs.empty())
      for (auto& scenario : resolved_["what_if"]) resolve_series(scenario);
    if (state.contains("link")) {
      auto& whole = resolved_["state"] =
          read_link_state(use(state["link"], "state"), model_, services);
      whole.update(state, true);
      whole.erase("link");
    }
  }

  const auto files_before = files_read_.size();
  for (const auto& name : member_of(request, "records")) {
    const auto* link = &use(name, "records");
    if (std::ranges::count(outlets_, link) == 0) outlets_.push_back(link);
  }
  files_read_.resize(files_before);
}

const Link& RunLinks::use(const Json& name, const char* key) {
  if (!name.is_string()) throw InputError({.key = key}, "names no link. Give its name as text.");
  const auto plain = link_name_in(name.get<std::string>()).value_or(name.get<std::string>());
  const Place place{.key = key};
  const auto& link = link_named(links_, plain, place);
  used_[plain] = link.summary();
  if (link.is_file()) files_read_.push_back(link.file());
  return link;
}

void RunLinks::resolve_series(Json& owner) {
  if (!owner.contains("inputs")) return;
  auto inputs = Json::array();
  for (auto& entry : owner["inputs"]) {
    const auto name = link_for_table(entry);
    if (!name) {
      inputs.push_back(std::move(entry));
      continue;
    }
    entry.erase("table");
    const auto source = open_link_source(use(*name, "inputs"), false, names_of(model_.inputs),
                                         model_.seconds_per_unit, services_);
    for (const auto& series : read_series(*source, model_, Origin::assumed)) {
      auto& written = inputs.emplace_back(entry);
      written["name"] = series.name;
      written["instants"] = series.instants;
      written["values"] = series.values;
    }
  }
  owner["inputs"] = std::move(inputs);
}

void RunLinks::reject_overwriting() const {
  auto taken = files_read_;
  for (const Sink* sink : sinks_) {
    const auto file = sink->file();
    if (file.empty()) continue;
    std::error_code missing;
    for (const auto& other : taken)
      if (file == other || equivalent(file, other, missing))
        throw InputError({.key = "records"}, "would overwrite {}. Name another file.",
                         other.string());
    taken.push_back(file);
  }
}

Sink* RunLinks::open_sinks() {
  if (services_.records != nullptr) sinks_.push_back(services_.records);
  for (const Link* link : outlets_)
    sinks_.push_back(opened_.emplace_back(link->type->open_sink(*link, services_)).get());
  reject_overwriting();
  return sinks_.empty() ? nullptr : sinks_.size() == 1 ? sinks_[0] : this;
}

void RunLinks::write(const Record& record) {
  for (Sink* sink : sinks_) sink->write(record);
}

void RunLinks::flush() {
  for (Sink* sink : sinks_) sink->flush();
}

void RunLinks::report(Json& provenance) const {
  if (!data_.is_null() && provenance["request"]["readings"].contains("link"))
    provenance["request"]["data"] = data_;
  if (!used_.empty()) provenance["links"] = used_;
}

}  // namespace fieldcast::twin
