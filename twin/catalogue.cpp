#include "twin/catalogue.hpp"

#include <map>

#include "core/table.hpp"
#include "runtime/store.hpp"
#include "twin/equations/lumped.hpp"
#include "twin/plant/plant.hpp"

namespace fieldcast::twin {
namespace {

using SimulatorMaker = std::unique_ptr<Simulator>(const std::filesystem::path& file,
                                                  const std::filesystem::path& store);

/// By the extension of the model file.
const std::map<std::string, SimulatorMaker*> model_files{
    {".toml",
     [](auto& file, auto& store) -> std::unique_ptr<Simulator> {
       return open_lumped(file, store);
     }},
    {".json", [](auto& file, auto& store) -> std::unique_ptr<Simulator> {
       return open_plant(file, store);
     }}};

SimulatorMaker* maker_for(const std::filesystem::path& file) {
  for (const auto& [extension, maker] : model_files)
    if (same_but_for_case(file.extension().string(), extension)) return maker;
  return nullptr;
}

}  // namespace

bool is_model_file(const std::string& reference) { return maker_for(reference) != nullptr; }

std::unique_ptr<Simulator> open_model(const std::string& reference,
                                      const std::filesystem::path& store) {
  if (auto* maker = maker_for(reference)) return maker(reference, store);
  return open_artifact(resolve_artifact(reference, store));
}

}  // namespace fieldcast::twin
