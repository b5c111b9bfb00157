#include "campaign/command_model.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/child.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::campaign {
namespace {

namespace fs = std::filesystem;

constexpr const char* inputs_file = "inputs.json";
constexpr const char* outputs_file = "outputs.json";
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

bool is_file(const fs::path& path) {
  std::error_code too_long;  // An argument may be a whole script.
  return fs::is_regular_file(path, too_long);
}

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
    if (const auto path = fs::path(folder) / name; is_file(path) && access(path.c_str(), X_OK) == 0)
      return absolute(path);
  throw InputError(setting.place(),
                   "there is no program '{0}' on the PATH. For one beside the study, write "
                   "'./{0}'.",
                   name);
}

/// Without the variables of our own MPI job, which would make a command's MPI_Init fail.
Environment command_environment() {
  auto environment = current_environment();
  std::erase_if(environment, [](const auto& variable) {
    const auto& name = variable.first;
    return (name.starts_with("OMPI_") && !name.starts_with("OMPI_ALLOW_")) ||
           name.starts_with("PMIX_");
  });
  return environment;
}

/// The end of a command's log, as a sentence to follow a failure.
std::string last_words(const fs::path& log) {
  constexpr std::streamoff most = 400;
  std::ifstream file(log, std::ios::ate);
  const bool cut = file.tellg() > most;
  file.seekg(cut ? file.tellg() - most : std::streampos(0));
  std::string words;
  for (std::string word; file >> word;) words += " " + word;
  return words.empty() ? "" : fmt::format(" It printed:{}{}", cut ? " ..." : "", words);
}

class CommandModel final : public Model {
 public:
  explicit CommandModel(const Study& study) : inputs_(study.inputs) {
    const auto model = study.root.at("model").section();
    read_command(model.at("command"));
    if (const auto files = model.find("files"))
      for (const auto& file : files->list()) copied_.push_back(depend_on(file.text(), file.file()));
    if (const auto timeout = model.find("timeout")) timeout_ = timeout->positive_number();

    const auto outputs = study.root.at("outputs").section();
    for (const auto& [name, setting] : outputs.entries()) {
      const auto unit = setting.section().find("unit");
      outputs_.push_back({name, unit ? unit->text() : ""});
    }
    if (outputs_.empty()) throw InputError(outputs.place(), "is empty. Declare one, as y = {{}}.");
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }

  [[nodiscard]] Json provenance() const override {
    return {{"solver", "command"}, {"revision", 1}, {"files", digests_}};
  }

  Result solve(const Request& request) override {
    if (!request.paraview.empty() || request.fidelity != Fidelity{})
      throw InputError({}, "a command model has no mesh to refine and no fields to write.");
    // A kill from outside says nothing about the point, so it gets a second try.
    for (bool first = true;; first = false) {
      const WorkFolder folder(request.checkpoint.empty() ? fs::temp_directory_path()
                                                         : request.checkpoint.parent_path());
      const auto ending = run_in(folder.path, request);
      if (ending && ending->ok()) return {.outputs = read_outputs(folder.path)};
      if (ending && ending->killed() && first) continue;
      throw WorkError(
          "the command {}.{}",
          ending ? ending->describe() : fmt::format("ran past its timeout of {:g} s", timeout_),
          last_words(folder.path / log_file));
    }
  }

 private:
  fs::path depend_on(const std::string& name, const fs::path& file) {
    digests_[name] = digest(read_file(file));
    return absolute(file);
  }

  void read_command(const Setting& setting) {
    const auto words = setting.list();
    if (words.empty()) throw InputError(setting.place(), "is empty. Name a program.");
    command_.push_back(depend_on(words[0].text(), find_program(words[0])));
    const auto beside = fs::path(setting.place().file).parent_path();
    for (const auto& word : std::span(words).subspan(1)) {
      const auto text = command_.emplace_back(word.text());
      const auto name = fs::path(text).filename();
      if (name == inputs_file || name == outputs_file || !is_file(beside / text)) continue;
      if (name == text)
        copied_.push_back(depend_on(text, beside / text));
      else if (fs::path(text).is_relative())
        command_.back() = depend_on(text, beside / text);
      else if (command_.size() == 2)
        depend_on(text, text);  // An interpreter's script. Later paths may be files it writes.
    }
  }

  /// Nothing if the command ran out of time.
  [[nodiscard]] std::optional<Ending> run_in(const fs::path& folder, const Request& request) const {
    for (const auto& file : copied_)
      copy_file(file, folder / file.filename(), fs::copy_options::overwrite_existing);
    auto values = Json::object();
    for (std::size_t i = 0; i < inputs_.size(); ++i) values[inputs_[i].name] = request.inputs[i];
    if (!(std::ofstream(folder / inputs_file) << values.dump(2) << std::endl))
      throw WorkError("{} cannot be written: {}.", inputs_file, std::strerror(errno));

    const Descriptor log(open((folder / log_file).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    Launch launch{command_, environment_, folder, -1, log.get(), log.get()};
    launch.environment["FIELDCAST_SEED"] = std::to_string(request.seed);
    return Child(launch).wait(timeout_);
  }

  [[nodiscard]] std::vector<double> read_outputs(const fs::path& folder) const {
    if (!is_file(folder / outputs_file))
      throw WorkError("the command left no {}.{}", outputs_file, last_words(folder / log_file));
    Json written;
    try {
      written = Json::parse(read_file(folder / outputs_file));
    } catch (const Json::exception& error) {
      throw WorkError("{} is not JSON, which has no NaN or infinity: {}", outputs_file,
                      error.what());
    }
    std::vector<double> values;
    for (const auto& output : outputs_) {
      const auto value = written.find(output.name);
      if (value == written.end() || !value->is_number())
        throw WorkError("{} has no number for '{}'.", outputs_file, output.name);
      values.push_back(*value);
    }
    return values;
  }

  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::vector<std::string> command_;
  std::vector<fs::path> copied_;  ///< Into each point's folder.
  std::map<std::string, std::string> digests_;
  Environment environment_ = command_environment();
  double timeout_ = INFINITY;
};

}  // namespace

std::unique_ptr<Model> make_command_model(const Study& study) {
  return std::make_unique<CommandModel>(study);
}

}  // namespace fieldcast::campaign
