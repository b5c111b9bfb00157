#include "core/study.hpp"

#include <algorithm>
#include <cctype>

namespace fieldcast {
namespace {

std::string read_name(const Section& root) {
  const auto setting = root.find("name");
  auto name = setting ? setting->text() : std::filesystem::path(root.place().file).stem().string();
  const auto unsafe = [](unsigned char letter) {
    return std::iscntrl(letter) || letter == '/' || letter == '@';
  };
  if (name.empty() || name.size() > 100 || name[0] == '.' || std::ranges::any_of(name, unsafe))
    throw InputError(setting ? setting->place() : root.place(),
                     "'{}' cannot name an artifact. Give a name of 1 to 100 characters, with no "
                     "'/' or '@' and no leading '.'.",
                     name);
  return name;
}

}  // namespace

Study::Study(Section document)
    : root(std::move(document)),
      name(read_name(root)),
      units(UnitSystem::of(root)),
      inputs(read_inputs(root)) {
  static_cast<void>(root.find("units"));
}

}  // namespace fieldcast
