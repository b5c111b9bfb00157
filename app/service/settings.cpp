#include "app/service/settings.hpp"

#include "core/section.hpp"
#include "jobs/study_text.hpp"

namespace fieldcast::service {
namespace {

Offer read_offer(const Section& section, const jobs::Profile& profile) {
  Offer offer{.work = {.study = absolute(section.at("file").file()), .profile = profile}};
  auto& work = offer.work;
  if (const auto measured = section.find("measured")) {
    work.command = "update";
    work.arguments = {"--measured", absolute(measured->file())};
  }
  if (const auto command = section.find("command"))
    work.command = command->choice(jobs::job_commands);
  if (const auto folder = section.find("dir"))
    work.folder =
        absolute(std::filesystem::path(section.place().file).parent_path() / folder->text());
  if (const auto ranks = section.find("ranks")) work.workers = ranks->integer(1, 100'000);
  if (const auto overrides = section.find("overrides")) {
    for (const auto& [key, setting] : overrides->section().entries()) {
      if (setting.is_section())
        throw InputError(
            setting.place(),
            "is a table. Put the whole key in quotes, as \"design.points\" = [20, 200].");
      const auto ends = setting.list(2);
      const Offer::Bounds bounds{ends[0].number(), ends[1].number()};
      if (bounds.low > bounds.high)
        throw InputError(setting.place(), "runs backwards. Write the lower end first.");
      jobs::StudyText(work.study).set_numbers({{key, bounds.low}});  // The study must state it.
      offer.overrides[key] = bounds;
    }
  }
  return offer;
}

}  // namespace

Settings read_settings(const std::filesystem::path& file, const std::filesystem::path& store,
                       const std::filesystem::path& profile) {
  const auto site = jobs::read_profile(profile, store);
  Settings settings;
  if (file.empty() && !exists(store / "service.toml")) return settings;
  const auto root = Section::read(file.empty() ? store / "service.toml" : file);
  if (const auto most = root.find("max_jobs")) settings.max_jobs = most->integer(0, 100'000);
  if (const auto most = root.find("max_request_bytes"))
    settings.max_request_bytes = most->integer(1024, 1 << 28);
  if (const auto events = root.find("events"))
    for (const auto& event : events->list()) settings.events.push_back(event.text());
  if (const auto studies = root.find("studies"))
    for (const auto& [name, setting] : studies->section().entries())
      settings.studies[name] = read_offer(setting.section(), site);
  root.reject_unknown_keys();
  return settings;
}

}  // namespace fieldcast::service
