#include "campaign/models/command_model.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "campaign/models/exchange.hpp"
#include "campaign/models/input_template.hpp"
#include "campaign/mpi_environment.hpp"
#include "core/files.hpp"
#include "core/source_files.hpp"

namespace fieldcast::campaign {
namespace {

namespace fs = std::filesystem;

constexpr const char* log_file = "fieldcast.log";

/// A new folder inside `parent`, removed with its contents afterwards.
class WorkFolder {
 public:
  explicit WorkFolder(const fs::path& parent) {
    std::string name = parent / "fieldcast-point-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw WorkError("cannot make a folder in {}: {}.", parent.string(), std::strerror(errno));
    path = name;
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

fs::path find_program(const Setting& setting) {
  const auto name = setting.text();
  if (name.find('/') != std::string::npos) {
    const auto path = setting.file();
    if (access(path.c_str(), X_OK) != 0)
      throw InputError(setting.place(), "'{}' may not be run. Allow it with chmod +x.", name);
    return absolute(path);
  }
  std::istringstream folders(current_environment()["PATH"]);
  for (std::string folder; std::getline(folders, folder, ':');)
    if (const auto path = fs::path(folder) / name;
        names_a_file(path) && access(path.c_str(), X_OK) == 0)
      return absolute(path);
  throw InputError(setting.place(),
                   "there is no program '{0}' on the PATH. For one beside the study, write "
                   "'./{0}'.",
                   name);
}

Environment command_environment() {
  auto environment = outside_mpi_job(current_environment());
  environment.merge(Environment(mpiexec_settings()));  // Open MPI 5 keeps them from its ranks.
  environment.emplace("FIELDCAST_RANKS", "1");
  return environment;
}

std::string tail_of(const fs::path& log, std::streamoff most) {
  std::ifstream file(log, std::ios::ate);
  const bool cut = file.tellg() > most;
  file.seekg(cut ? file.tellg() - most : std::streampos(0));
  return (cut ? "... " : "") + std::string(std::istreambuf_iterator<char>(file), {});
}

/// A failure, with the very end of the log in its reason and more of it as its note.
Result failure_with_log(std::string reason, const fs::path& log) {
  std::istringstream end(tail_of(log, 400));
  std::string words;
  for (std::string word; end >> word;) words += " " + word;
  if (words.empty()) return {.failure = std::move(reason)};
  return {.failure = reason + " It printed:" + words, .notes = {tail_of(log, 16'000)}};
}

class CommandModel final : public Model {
 public:
  explicit CommandModel(const Study& study) : exchange_(study) {
    const auto model = study.root.at("model").section();
    beside_ = absolute(fs::path(model.place().file)).parent_path();
    read_command(model.at("command"));
    if (const auto files = model.find("files"))
      for (const auto& file : files->list()) read_copied(file);
    if (const auto templates = model.find("templates")) read_templates(*templates, study.inputs);
    if (const auto timeout = model.find("timeout")) timeout_ = timeout->positive_number();
    if (const auto levels = model.find("mesh_levels")) has_levels_ = levels->flag();
    if (exchange_.is_dakota()) {
      command_.push_back(environment_["DAKOTA_PARAMETERS_FILE"] = exchange_.inputs_file());
      command_.push_back(environment_["DAKOTA_RESULTS_FILE"] = exchange_.outputs_file());
      environment_["PATH"] = fmt::format(".:{}:{}", beside_.string(), environment_["PATH"]);
    }
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return exchange_.outputs(); }

  [[nodiscard]] Json provenance() const override {
    return {{"solver", "command"}, {"revision", 1}, {"files", sources_.digests()}};
  }

  Result solve(const Request& request) override {
    auto result = solve_or_fail(request);
    if (!result.ok()) throw WorkError("{}", result.failure);
    return result;
  }

 private:
  fs::path depend_on(const std::string& name, const fs::path& file) {
    sources_.watch(name, file);
    return absolute(file);
  }

  void read_command(const Setting& setting) {
    const auto words = setting.list();
    if (words.empty()) throw InputError(setting.place(), "is empty. Name a program.");
    command_.push_back(depend_on(words[0].text(), find_program(words[0])));
    for (const auto& word : std::span(words).subspan(1)) {
      const auto text = command_.emplace_back(word.text());
      const auto name = fs::path(text).filename();
      if (name == exchange_.inputs_file() || name == exchange_.outputs_file() ||
          !names_a_file(beside_ / text))
        continue;
      if (name == text)
        copied_.push_back(depend_on(text, beside_ / text));
      else if (fs::path(text).is_relative())
        command_.back() = depend_on(text, beside_ / text);
      else if (command_.size() == 2)
        depend_on(text, text);  // An interpreter's script. Later paths may be files it writes.
    }
  }

  void read_copied(const Setting& setting) {
    const auto folder = (beside_ / setting.text() / "").lexically_normal().parent_path();
    if (!is_directory(folder)) return copied_.push_back(depend_on(setting.text(), setting.file()));
    if (!beside_.lexically_normal().lexically_relative(folder).string().starts_with(".."))
      throw InputError(setting.place(), "holds the study itself. Name the files that are needed.");
    // Python writes its cache beside what a driver imports, which must not make it another model.
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink))
      if (entry.is_regular_file() && entry.path().parent_path().filename() != "__pycache__")
        depend_on(entry.path().lexically_relative(folder.parent_path()), entry.path());
    copied_.push_back(folder);
  }

  void read_templates(const Setting& setting, std::vector<Input> variables) {
    // An input of the same name comes first, and so wins.
    for (const auto* name : {"seed", "mesh_level", "ranks"})
      variables.push_back({.name = name, .nominal = 1});
    for (const auto& item : setting.list()) {
      const auto file = absolute(item.file());
      sources_.record(item.text(), read_file(file));
      templates_.emplace_back(file.extension() == ".template" ? file.stem() : file.filename(),
                              InputTemplate(file, variables));
    }
  }

  Result solve_or_fail(const Request& request) override {
    if (!request.paraview.empty() || request.fidelity.time != 0 ||
        (request.fidelity.mesh != 0 && !has_levels_))
      throw InputError({},
                       "a command model has no fields to write, and no mesh to refine unless "
                       "it says mesh_levels = true.");
    // A kill from outside says nothing about the point, unless it comes every time.
    constexpr int most_kills = 4;
    for (int tries = 1;; ++tries) {
      const WorkFolder folder(request.checkpoint.empty() ? fs::temp_directory_path()
                                                         : request.checkpoint.parent_path());
      sources_.require_unchanged();
      const auto ending = run_in(folder.path, request);
      sources_.require_unchanged();
      if (ending && ending->killed() && tries < most_kills) continue;
      try {
        if (!ending) throw WorkError("the command ran past its timeout of {:g} s.", timeout_);
        if (!ending->ok()) throw WorkError("the command {}.", ending->describe());
        const auto file = folder.path / exchange_.outputs_file();
        if (!names_a_file(file))
          throw WorkError("the command left no {}.", exchange_.outputs_file());
        return {.outputs = exchange_.outputs_from(read_file(file))};
      } catch (const WorkError& error) {
        return failure_with_log(error.what(), folder.path / log_file);
      }
    }
  }

  /// Nothing if the command ran out of time.
  [[nodiscard]] std::optional<ExitStatus> run_in(const fs::path& folder,
                                                 const Request& request) const {
    const auto write = [&](const fs::path& name, const std::string& text) {
      if (!(std::ofstream(folder / name) << text << std::flush))
        throw WorkError("{} cannot be written: {}.", name.string(), std::strerror(errno));
    };
    for (const auto& file : copied_)
      copy(file, folder / file.filename(),
           fs::copy_options::overwrite_existing | fs::copy_options::recursive);
    write(exchange_.inputs_file(), exchange_.inputs_text(request));
    auto values = request.inputs;
    values.insert(values.end(),
                  {static_cast<double>(request.seed), static_cast<double>(request.fidelity.mesh),
                   std::atof(environment_.at("FIELDCAST_RANKS").c_str())});
    for (const auto& [name, text] : templates_) write(name, text.fill(values));

    const Descriptor log(open((folder / log_file).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    Launch launch{command_, environment_, folder, -1, log.get(), log.get()};
    launch.environment["FIELDCAST_SEED"] = std::to_string(request.seed);
    launch.environment["FIELDCAST_MESH_LEVEL"] = std::to_string(request.fidelity.mesh);
    return Child(launch).wait(timeout_);
  }

  ExchangeFiles exchange_;
  fs::path beside_;  ///< The study's folder.
  std::vector<std::string> command_;
  std::vector<fs::path> copied_;  ///< Into each point's folder.
  std::vector<std::pair<fs::path, InputTemplate>> templates_;
  SourceFiles sources_;
  Environment environment_ = command_environment();
  double timeout_ = INFINITY;
  bool has_levels_ = false;
};

}  // namespace

std::unique_ptr<Model> make_command_model(const Study& study) {
  return std::make_unique<CommandModel>(study);
}

}  // namespace fieldcast::campaign
