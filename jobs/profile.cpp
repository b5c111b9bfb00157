#include "jobs/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/section.hpp"
#include "core/table.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

/// Text that an #SBATCH line can hold between double quotes.
std::string directive_text(const Setting& setting) {
  auto text = setting.text();
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }))
    throw InputError(setting.place(),
                     "cannot stand in a batch script. Leave out '\"', '\\' and line breaks.");
  return text;
}

std::string sbatch_option(const Setting& setting) {
  auto text = directive_text(setting);
  if (!text.starts_with("--") || text.find_first_of(" #'") < text.find('='))
    throw InputError(setting.place(),
                     "is '{}'. Write one long option, as \"--constraint=icelake\".", text);
  return text;
}

std::vector<std::string> texts(const Setting& setting, std::string (*read)(const Setting&)) {
  std::vector<std::string> all;
  for (const auto& item : setting.list()) all.push_back(read(item));
  return all;
}

/// SLURM reads "4:00" as four minutes and people as four hours, so only its full forms are taken.
int wall_minutes(const Setting& setting) {
  const auto text = setting.is_text() ? setting.text() : "";
  const auto dash = text.find('-');
  const auto days = dash == std::string::npos ? 0.0 : parse_number(text.substr(0, dash));
  int hours = 0, minutes = 0, seconds = 0;
  char more = 0;
  if (days && std::sscanf(text.c_str() + (dash + 1), "%4d:%2d:%2d%c", &hours, &minutes, &seconds,
                          &more) == 3) {
    const double total = std::ceil((*days * 24 + hours) * 60 + minutes + seconds / 60.0);
    if (total >= 1 && total <= 365 * 24 * 60 && std::min({hours, minutes, seconds}) >= 0)
      return static_cast<int>(total);
  }
  throw InputError(setting.place(),
                   "is {}. Write HOURS:MINUTES:SECONDS or DAYS-HOURS:MINUTES:SECONDS in quotes, as "
                   "\"04:00:00\".",
                   setting.canonical());
}

int node_megabytes(const Setting& setting) {
  auto text = setting.is_text() ? setting.text() : "";
  std::erase(text, ' ');
  if (text.ends_with('B')) text.pop_back();
  const auto unit = text.empty() ? std::string::npos : std::string_view("MGT").find(text.back());
  if (unit != std::string::npos) {
    const double size = parse_number(text.substr(0, text.size() - 1)).value_or(0) *
                        std::pow(1024.0, static_cast<double>(unit));
    if (size >= 1 && size < 1e9) return static_cast<int>(std::ceil(size));
  }
  throw InputError(setting.place(), "is {}. Write a size and M, G or T in quotes, as \"64G\".",
                   setting.canonical());
}

Profile profile_in(const fs::path& file) {
  const auto root = Section::read(file);
  Profile profile;
  const auto whole = [&](const char* key, int& value, int least, int most) {
    if (const auto setting = root.find(key)) value = setting->integer(least, most);
  };
  if (const auto backend = root.find("backend"))
    profile.backend = backend->choice({"local", "slurm"});
  whole("ranks_per_point", profile.ranks_per_point, 1, 100'000);
  whole("restarts", profile.restarts, 0, 1000);
  whole("at_once", profile.at_once, 1, 1000);
  whole("nodes", profile.nodes, 1, 10'000);
  whole("ranks_per_node", profile.ranks_per_node, 1, 10'000);
  if (const auto scratch = root.find("scratch")) {
    profile.scratch = absolute(file.parent_path() / scratch->text()).lexically_normal();
    if (!is_directory(profile.scratch))
      throw InputError(scratch->place(),
                       "there is no folder '{}'. Make it, and write its path in full: '$' and '~' "
                       "are not expanded.",
                       profile.scratch.string());
  }
  for (const auto& [key, value] :
       {std::pair{"partition", &profile.partition}, std::pair{"account", &profile.account},
        std::pair{"qos", &profile.qos}})
    if (const auto setting = root.find(key)) *value = directive_text(*setting);
  if (const auto memory = root.find("memory")) profile.megabytes = node_megabytes(*memory);
  if (const auto time = root.find("time")) profile.minutes = wall_minutes(*time);
  whole("warning", profile.warning_seconds, 1, std::min(profile.minutes * 30, 65535));
  if (const auto launcher = root.find("launcher"))
    profile.launcher = texts(*launcher, directive_text);
  if (const auto modules = root.find("modules")) profile.modules = texts(*modules, directive_text);
  if (const auto options = root.find("sbatch")) profile.sbatch = texts(*options, sbatch_option);
  if (const auto poll = root.find("poll")) profile.poll_seconds = poll->positive_number();
  if (const auto scrontab = root.find("scrontab")) profile.scrontab = scrontab->flag();
  root.reject_unknown_keys();

  if (profile.ranks() % profile.ranks_per_point != 0)
    throw InputError(
        root.at("ranks_per_point").place(),
        "does not divide the {} ranks of the allocation. Change it, or ranks_per_node.",
        profile.ranks());
  return profile;
}

}  // namespace

Profile read_profile(const fs::path& file, const fs::path& store, const std::string& backend) {
  const char* variable = std::getenv("FIELDCAST_PROFILE");
  fs::path chosen = file.empty() && variable != nullptr ? variable : file;
  if (chosen.empty() && exists(store / "profile.toml")) chosen = store / "profile.toml";
  auto profile = chosen.empty() ? Profile() : profile_in(chosen);
  if (!backend.empty()) profile.backend = backend;
  if (profile.backend != "local" && !profile.on_slurm())
    throw InputError({.key = "--backend"}, "is '{}'. Choose local or slurm.", backend);
  return profile;
}

}  // namespace fieldcast::jobs
