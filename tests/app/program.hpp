#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "core/child.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;

  [[nodiscard]] Json json() const { return Json::parse(output); }
};

/// Runs the real `fieldcast` in a scratch folder, which also holds its store.
class ProgramTest : public testing::Test {
 protected:
  /// `arguments` are read by a shell.
  Outcome fieldcast(const std::string& arguments);
  /// The JSON result of a command that must succeed.
  Json json_of(const std::string& arguments);

  void start(const std::string& arguments);
  /// Sends a signal to `fieldcast` alone.
  void signal(int number) const;
  Outcome finish();

  /// The live processes that descend from any command of this test.
  [[nodiscard]] std::vector<int> processes() const;
  [[nodiscard]] int processes_left() const { return static_cast<int>(processes().size()); }
  /// Empty if there is no such file.
  [[nodiscard]] std::string text_of(const std::string& name) const;
  [[nodiscard]] std::ptrdiff_t lines_in(const std::string& name) const;

  Scratch scratch;

 private:
  std::unique_ptr<Child> child_;
};

/// Whether `condition` comes true, given ample time.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

/// `text` with the first `before` in it changed.
[[nodiscard]] std::string replaced(std::string text, const std::string& before,
                                   const std::string& after);

}  // namespace fieldcast::test
