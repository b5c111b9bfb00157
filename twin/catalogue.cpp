#include "twin/catalogue.hpp"

#include <map>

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

}  // namespace

bool is_model_file(const std::string& reference) {
  return model_files.contains(std::filesystem::path(reference).extension());
}

std::unique_ptr<Simulator> open_model(const std::string& reference,
                                      const std::filesystem::path& store) {
  if (!is_model_file(reference)) return open_artifact(resolve_artifact(reference, store));
  return model_files.at(std::filesystem::path(reference).extension())(reference, store);
}

}  // namespace fieldcast::twin
