#include "jobs/snapshot.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "jobs/study_text.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_script = 1 << 20;

bool has_extension(const fs::path& file, std::string_view extension) {
  return same_but_for_case(file.extension().string(), extension);
}

bool is_script(const fs::path& file) {
  std::string start(2, ' ');
  std::ifstream(file).read(start.data(), 2);
  return file_size(file) < largest_script &&
         (start == "#!" || has_extension(file, ".sh") || has_extension(file, ".py"));
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

/// Whether a full path among a command's words is the user's own driver: the program, or the script
/// of an installed interpreter, and somewhere under the study's folder.
bool is_driver(const StudyText& study, const StudyText::Value& word, const fs::path& folder) {
  const auto is_own = [&](const std::string& name) {
    return lies_in((folder / name).lexically_normal(), folder) && names_a_file(folder / name);
  };
  if (word.key.ends_with("[1]")) return is_own(word.text);
  return word.key.ends_with("[2]") && is_own(word.text) &&
         !is_own((&word == study.values().data() ? word : *(&word - 1)).text);
}

}  // namespace

fs::path Snapshot::add(const fs::path& file, const Overrides& overrides) {
  // Throws the error that names the cause.
  if (!names_a_file(file)) static_cast<void>(read_file(file));
  auto place = canonical(absolute(file).parent_path()) / file.filename();
  take(place, file, overrides);
  return place;
}

void Snapshot::take(const fs::path& place, const fs::path& source, const Overrides& overrides) {
  const auto [entry, is_new] = files_.emplace(place, File{source});
  if (!is_new) return;
  folders_.insert(place.parent_path());
  auto& text = entry->second.text;
  // The study comes first, and may have any name.
  const bool is_study = files_.size() == 1;
  const bool is_model = has_extension(place, ".json") && file_size(source) < largest_script;
  if (overrides.empty() && (is_model || has_extension(place, ".geo"))) {
    text = follow_quoted(place, true);
  } else if (is_study || has_extension(place, ".toml")) {
    try {
      text = follow_toml(place, overrides);
    } catch (const InputError&) {
      if (!overrides.empty()) throw;  // Otherwise it may be a template, or a model of another kind.
    }
  } else if (is_script(source)) {
    static_cast<void>(follow_quoted(place, false));
    follow_words(place);
  }
}

std::optional<std::string> Snapshot::follow(const fs::path& from, const std::string& name,
                                            bool may_be_folder) {
  auto source = files_.at(from).source.parent_path() / name;
  std::error_code too_long;
  const bool is_folder = may_be_folder && is_directory(source, too_long);
  if (name.find('\0') != std::string::npos || !(is_folder || names_a_file(source)))
    return std::nullopt;

  auto place = from.parent_path();
  auto new_name = name;
  if (fs::path(name).is_absolute()) {
    if (!source.has_filename()) source = source.parent_path();
    place = canonical(source.parent_path()) / source.filename();
    new_name = "./" + place.lexically_relative(from.parent_path()).string();
  } else {
    for (const auto& step : fs::path(name)) {
      folders_.insert(place);
      if (step != "." && !step.empty()) place = step == ".." ? place.parent_path() : place / step;
    }
  }
  if (!is_folder)
    take(place, source);
  else if (!lies_in(from, place))  // One that holds the study is the model's to refuse.
    take_folder(place, source);
  return new_name;
}

void Snapshot::take_folder(const fs::path& place, const fs::path& source) {
  folders_.insert(place);
  for (const auto& entry : fs::directory_iterator(source)) {
    if (entry.is_directory()) take_folder(place / entry.path().filename(), entry.path());
    if (entry.is_regular_file()) take(place / entry.path().filename(), entry.path());
  }
}

std::string Snapshot::follow_toml(const fs::path& place, const Overrides& overrides) {
  StudyText study(files_.at(place).source);
  study.set_numbers(overrides);
  for (const auto& value : study.values()) {
    if (value.kind != StudyText::Value::Kind::text) continue;
    // A program in a virtual environment works only where it is installed.
    if (const auto program = absolute(files_.at(place).source).parent_path() / value.text;
        value.key.ends_with("command[1]") && value.text.find('/') != std::string::npos &&
        names_a_file(program.parent_path().parent_path() / "pyvenv.cfg")) {
      study.set_text(value, program);
      continue;
    }
    if (value.text.starts_with('/') && value.key.find("command[") != std::string::npos &&
        !is_driver(study, value, place.parent_path()))
      continue;
    // Elsewhere a folder's name is a coincidence, or is where results go.
    const bool may_be_folder = value.key.find("files[") != std::string::npos;
    if (const auto name = follow(place, value.text, may_be_folder); name && *name != value.text)
      study.set_text(value, *name);
  }
  return study.edited();
}

std::string Snapshot::follow_quoted(const fs::path& place, bool full_paths) {
  auto text = read_file(files_.at(place).source);
  // Every stretch between two quotes is tried, so a stray one in a comment hides nothing.
  for (const char quote : {'"', '\''}) {
    for (auto open = text.find(quote); open != std::string::npos;
         open = text.find(quote, open + 1)) {
      const auto name = text.substr(open + 1, text.find(quote, open + 1) - open - 1);
      if (name.starts_with('/') && !full_paths) continue;
      if (const auto found = follow(place, name)) text.replace(open + 1, name.size(), *found);
    }
  }
  return text;
}

/// Finds the "bin/solver" in `$here/bin/solver`, and the module or package in `import lib.mesher`.
void Snapshot::follow_words(const fs::path& place) {
  const auto text = read_file(files_.at(place).source);
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) || c > 127 || std::strchr("._-/", c);
  };
  std::set<std::string> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), in_name);
    end = std::find_if_not(begin, text.end(), in_name);
    words.emplace(begin, end);
  }
  for (const auto& word : words) {
    for (std::size_t at = 0; at < word.size(); ++at)
      if (word[at] != '/' && (at == 0 || word[at - 1] == '/')) follow(place, word.substr(at));
    if (has_extension(place, ".sh") || word.starts_with('.') || word.find('/') != std::string::npos)
      continue;
    auto imported = word;
    std::replace(imported.begin(), imported.end(), '.', '/');
    follow(place, imported + ".py");
    if (const auto package = word.substr(0, word.find('.'));
        follow(place, package + "/__init__.py"))
      follow(place, package, true);
  }
}

fs::path Snapshot::root() const {
  auto common = *folders_.begin();
  for (const auto& folder : folders_)
    while (!lies_in(folder, common)) common = common.parent_path();
  return common;
}

fs::path Snapshot::place_of(const fs::path& handle) const {
  return handle.lexically_relative(root());
}

void Snapshot::write(const fs::path& folder) const {
  for (const auto& each : folders_) create_directories(folder / place_of(each));
  for (const auto& [place, file] : files_) {
    const auto copy = folder / place_of(place);
    std::error_code error;
    if (!file.text && !copy_file(file.source, copy, error))
      throw InputError({file.source.string()}, "cannot be copied for the job: {}.",
                       error.message());
    if (file.text && !(std::ofstream(copy, std::ios::binary) << *file.text << std::flush))
      throw WorkError("{}: cannot be written: {}.", copy.string(), std::strerror(errno));
    permissions(copy, status(file.source).permissions());
  }
}

}  // namespace fieldcast::jobs
