#include "tests/app/program.hpp"

#include <algorithm>
#include <csignal>
#include <fstream>

#include "core/backoff.hpp"

namespace fieldcast::test {
namespace {

constexpr double patience = 300;

}  // namespace

void ProgramTest::start(const std::string& arguments) {
  Launch launch{
      {"sh", "-c", fmt::format(R"(echo $$ > pid; exec "$0" {} > stdout 2> stderr)", arguments),
       FIELDCAST_PROGRAM},
      current_environment(),
      scratch.path()};
  launch.environment["FIELDCAST_STORE"] = scratch.path() / "store";
  launch.environment["SCRATCH"] = scratch.path();
  launch.environment["EXAMPLES"] = source_path("examples");
  child_ = std::make_unique<Child>(launch);
}

void ProgramTest::signal(int number) const { kill(std::stoi(text_of("pid")), number); }

Outcome ProgramTest::finish() {
  const auto ending = child_->wait(patience);
  if (!ending) throw WorkError("fieldcast hangs. It printed: {}", text_of("stderr"));
  return {ending->signal != 0 ? 128 + ending->signal : ending->status, text_of("stdout"),
          text_of("stderr")};
}

Outcome ProgramTest::fieldcast(const std::string& arguments) {
  start(arguments);
  return finish();
}

Json ProgramTest::json_of(const std::string& arguments) {
  const auto outcome = fieldcast(arguments + " --json");
  if (outcome.status != 0) throw WorkError("status {}: {}", outcome.status, outcome.errors);
  return outcome.json();
}

std::vector<int> ProgramTest::processes() const {
  std::vector<int> found;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::ifstream variables(process.path() / "environ");
    for (std::string variable; std::getline(variables, variable, '\0');)
      if (variable == "SCRATCH=" + scratch.path().string())
        found.push_back(std::stoi(process.path().filename()));
  }
  return found;
}

std::string ProgramTest::text_of(const std::string& name) const {
  return exists(scratch.path() / name) ? read_file(scratch.path() / name) : "";
}

std::ptrdiff_t ProgramTest::lines_in(const std::string& name) const {
  const auto text = text_of(name);
  return std::count(text.begin(), text.end(), '\n');
}

bool eventually(const std::function<bool()>& condition) {
  for (const Backoff backoff; backoff.waited() < patience / 10; backoff.pause())
    if (condition()) return true;
  return false;
}

std::string replaced(std::string text, const std::string& before, const std::string& after) {
  return text.replace(text.find(before), before.size(), after);
}

}  // namespace fieldcast::test
