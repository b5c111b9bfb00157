
#include "app/cli/command.hpp"
#include "runtime/pins.hpp"

namespace fieldcast::cli {
namespace {

class Pin final : public Command {
 public:
  Usage usage() override {
    return {"pin",
            "Pin an artifact's name to one version, roll it back, or release it",
            {{"ARTIFACT", &artifact_, "NAME@VERSION, or NAME for its current version", true},
             {"--roll-back", &roll_back_, "Pin the version before the current one"},
             {"--release", &release_, "Let NAME stand for the latest version again"},
             store_option(store_),
             json_option(json_)}};
  }

  Exit run() override {
    if (roll_back_ && release_)
      throw InputError({.key = "--release"}, "does not go with --roll-back. Leave one out.");
    const Store store(store_);
    if (release_)
      release_pin(store, artifact_);
    else if (roll_back_)
      roll_back(store, artifact_);
    else
      pin(store, artifact_);

    const auto name = artifact_.substr(0, artifact_.find('@'));
    const auto version = store.current(name);
    if (json_)
      print_json(
          {{"name", name}, {"version", version ? Json(*version) : Json()}, {"pinned", !release_}});
    else if (version)
      fmt::print("{} {} version {}.\n", name, release_ ? "now stands for" : "is pinned to",
                 *version);
    return Exit::done;
  }

 private:
  std::string artifact_;
  bool roll_back_ = false;
  bool release_ = false;
};

}  // namespace

std::unique_ptr<Command> make_pin() { return std::make_unique<Pin>(); }

}  // namespace fieldcast::cli
