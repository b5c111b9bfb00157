#include "app/cli/fmu_package.hpp"

#include <sys/utsname.h>

#include <boost/property_tree/xml_parser.hpp>
#include <cmath>
#include <set>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/unit_names.hpp"
#include "core/version.hpp"
#include "runtime/fmu/layout.hpp"
#include "runtime/format/entries.hpp"
#include "runtime/stepper.hpp"

namespace fieldcast::cli {
namespace {

using Element = boost::property_tree::ptree;
using Attributes = std::vector<std::pair<std::string, std::string>>;

/// As XML can hold it: valid UTF-8, without control characters, U+FFFE or U+FFFF.
std::string xml_text(const std::string& bytes) {
  std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  for (const char* banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"})
    for (auto at = text.find(banned); at != std::string::npos; at = text.find(banned, at))
      text.replace(at, 3, "\uFFFD");
  return text;
}

/// Empty attributes are left out.
Element& add_element(Element& parent, const std::string& name, const Attributes& attributes = {}) {
  auto& element = parent.add_child(name, {});
  for (const auto& [key, value] : attributes)
    if (!value.empty()) element.put("<xmlattr>." + key, xml_text(value));
  return element;
}

std::string xml_number(double value) {
  return std::isfinite(value) ? fmt::format("{}", value) : "";
}

struct FmuVariable {
  std::string name;
  std::string type;  ///< As FMI 2.0 calls it.
  std::string causality;
  std::string variability;
  std::string description;
  std::string start;
  std::string unit;
  std::string low;
  std::string high;
  bool is_difference = false;  ///< If so, an importer that converts its unit leaves out the offset.
};

/// In the order of their value references.
std::vector<FmuVariable> variables_of(const Stepper& model, const Json& facts) {
  std::vector<FmuVariable> variables{
      {"time", "Real", "independent", "continuous", "", "", "s"},
      {"status", "Integer", "output", "discrete",
       "0: ok; 1: uncertain; 2: refused, with no values"},
      {"reason", "String", "local", "discrete", "Why the status is not 0"},
      {"artifact", "String", "local", "constant", "What this FMU was made from", facts["parent"]},
      {"artifact_sha256", "String", "local", "constant", "Its digest", facts["parent_digest"]}};
  for (const auto& input : model.inputs())
    variables.push_back({input.name, "Real", "input", "continuous", "", xml_number(input.nominal),
                         input.unit, xml_number(input.low), xml_number(input.high)});
  for (const auto& output : model.outputs())
    for (const auto& [suffix, meaning] : {std::pair{"", ""},
                                          {"_sd", "Standard deviation"},
                                          {"_low", "Low end of the 95% interval"},
                                          {"_high", "High end of the 95% interval"}})
      variables.push_back({output.name + suffix, "Real", "output", "continuous", meaning, "",
                           output.unit, "", "", std::string_view(suffix) == "_sd"});
  for (const auto& output : model.outputs())
    for (const auto& [suffix, meaning] :
         {std::pair{"_sd_model", "The part of the standard deviation that more runs can reduce"},
          {"_sd_mesh", "The part that the mesh leaves; NaN if it was not studied"}})
      variables.push_back({output.name + suffix, "Real", "local", "continuous", meaning, "",
                           output.unit, "", "", true});

  // On a clash, the model's own names are kept and the generated ones get a suffix.
  std::set<std::string> taken;
  for (const bool is_own : {true, false})
    for (auto& variable : variables)
      if (is_own == (variable.description.empty() && variable.causality != "independent"))
        while (variable.name.empty() || !taken.insert(xml_text(variable.name)).second)
          variable.name += '_';
  return variables;
}

void add_variable(Element& list, const FmuVariable& variable, std::size_t reference, int version) {
  Attributes common{{"name", variable.name},
                    {"valueReference", std::to_string(reference)},
                    {"description", variable.description},
                    {"causality", variable.causality},
                    {"variability", variable.variability}};
  const Attributes typed{{"unit", variable.unit},
                         {"relativeQuantity", variable.is_difference ? "true" : ""},
                         {"min", variable.low},
                         {"max", variable.high},
                         {"start", variable.start}};
  if (version == 2) {
    add_element(add_element(list, "ScalarVariable", common), variable.type, typed);
  } else if (variable.type == "String") {
    auto& element = add_element(list, "String", common);
    if (!variable.start.empty()) add_element(element, "Start", {{"value", variable.start}});
  } else {
    common.insert(common.end(), typed.begin(), typed.end());
    add_element(list, variable.type == "Real" ? "Float64" : "Int32", common);
  }
}

void add_unit(Element& list, const std::string& name) {
  auto& unit = add_element(list, "Unit", {{"name", name}});
  const auto base = base_units_of(name);
  if (!base) return;
  Attributes attributes;
  for (const auto& [symbol, power] : base->powers)
    attributes.emplace_back(symbol, std::to_string(power));
  const auto [factor, offset] = base->conversion;
  attributes.emplace_back("factor", factor == 1 ? "" : xml_number(factor));
  attributes.emplace_back("offset", offset == 0 ? "" : xml_number(offset));
  add_element(unit, "BaseUnit", attributes);
}

/// Every output depends directly on every input, since any input can get the answer refused.
void add_structure(Element& root, const std::vector<FmuVariable>& variables, int version) {
  // FMI 2.0 counts variables from one, and 3.0 goes by their value references.
  const auto number = [&](std::size_t i) { return std::to_string(version == 2 ? i + 1 : i); };
  std::string inputs;
  for (std::size_t i = 0; i < variables.size(); ++i)
    if (variables[i].causality == "input") inputs += (inputs.empty() ? "" : " ") + number(i);
  auto& structure = add_element(root, "ModelStructure");
  for (const std::string role : {"Output", "InitialUnknown"}) {
    auto& list = version == 2 ? add_element(structure, role + "s") : structure;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].causality != "output") continue;
      add_element(list, version == 2 ? "Unknown" : role,
                  {{version == 2 ? "index" : "valueReference", number(i)}})
          .put("<xmlattr>.dependencies", inputs);
    }
  }
}

std::string model_description(const Stepper& model, const Json& facts,
                              const std::string& identifier, int version) {
  const std::string parent = facts["parent"], digest = facts["parent_digest"];
  const std::string state = version == 2 ? "FMUstate" : "FMUState";
  Element document;
  auto& root = add_element(
      document, "fmiModelDescription",
      {{"fmiVersion", fmt::format("{}.0", version)},
       {"modelName", identifier},
       {version == 2 ? "guid" : "instantiationToken", facts["token"]},
       {"description", fmt::format("The fieldcast artifact {}, with SHA-256 {}", parent, digest)},
       {"generationTool", fmt::format("fieldcast {}", fieldcast::version())},
       {"variableNamingConvention", "flat"}});
  add_element(root, "CoSimulation",
              {{"modelIdentifier", identifier},
               {"canHandleVariableCommunicationStepSize", "true"},
               {"canNotUseMemoryManagementFunctions", version == 2 ? "true" : ""},
               {"canGetAndSet" + state, "true"},
               {"canSerialize" + state, "true"}});

  const auto variables = variables_of(model, facts);
  auto& units = add_element(root, "UnitDefinitions");
  std::set<std::string> defined{""};
  for (const auto& variable : variables)
    if (defined.insert(xml_text(variable.unit)).second) add_unit(units, variable.unit);
  auto& categories = add_element(root, "LogCategories");
  for (const char* name : {"logStatusWarning", "logStatusError"})
    add_element(categories, "Category", {{"name", name}});
  add_element(root, "DefaultExperiment", {{"startTime", "0"}, {"stopTime", "1"}});
  auto& list = add_element(root, "ModelVariables");
  for (std::size_t i = 0; i < variables.size(); ++i) add_variable(list, variables[i], i, version);
  add_structure(root, variables, version);

  std::ostringstream xml;
  write_xml(xml, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return xml.str();
}

std::string c_identifier(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return name.empty() || std::isdigit(name[0]) != 0 ? "model_" + name : name;
}

std::filesystem::path fmu_parts() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "lib/fieldcast";
}

std::string fmu_library(const char* name) {
  const auto file = fmu_parts() / name;
  if (!exists(file)) throw WorkError("{} is missing. Build it, and keep it there.", file.string());
  return read_file(file);
}

/// The CPU features that the tuned library needs, as Linux names them. Unless the build targets
/// x86-64-v3 they are unknown, so all features of this processor are required.
std::set<std::string> tuned_features() {
  if (std::string_view(FIELDCAST_ARCH) != "x86-64-v3") return fmu::processor_features();
  return {"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"};
}

std::string platform_folder(int version) {
  utsname system{};
  uname(&system);
  return version == 2 ? "linux64" : fmt::format("{}-linux", system.machine);
}

}  // namespace

std::string package_fmu(const std::filesystem::path& artifact_file, int version) {
  const auto artifact = load_artifact(artifact_file);
  const auto model = make_stepper(artifact);
  const auto& manifest = artifact.manifest;
  const bool is_published = !manifest.name.empty() && manifest.version > 0;
  const auto name = is_published ? manifest.name : artifact_file.stem().string();
  const auto sha256 = digest(read_file(artifact_file));
  const Json facts{{"token", sha256},
                   {"parent", is_published ? fmt::format("{}@{}", name, manifest.version)
                                           : xml_text(artifact_file.filename())},
                   {"parent_digest", sha256},
                   {"processor_features", tuned_features()}};

  const auto identifier = c_identifier(name);
  const std::string resources = "resources/";
  std::vector<ZipEntry> entries{
      {"modelDescription.xml", model_description(*model, facts, identifier, version)},
      {fmt::format("binaries/{}/{}.so", platform_folder(version), identifier),
       fmu_library("portable.so")},
      {resources + fmu::tuned_library, fmu_library(fmu::tuned_library)},
      {resources + fmu::facts_file, facts.dump(2)}};
  if (exists(fmu_parts() / "portable.dll"))
    entries.push_back(
        {fmt::format("binaries/{}/{}.dll", version == 2 ? "win64" : "x86_64-windows", identifier),
         fmu_library("portable.dll")});
  const std::filesystem::directory_iterator notices(fmu_parts() / "licenses");
  for (const auto& notice : std::set<std::filesystem::path>(begin(notices), end(notices)))
    entries.push_back({"documentation/licenses/" + notice.filename().string(), read_file(notice)});
  for (auto& entry : artifact_entries(artifact)) {
    // An importer unpacks these, so none may point out of its folder.
    if (entry.name.find("..") != std::string::npos || entry.name.find('\\') != std::string::npos)
      reject_damaged(artifact.file, fmt::format("it holds an array named '{}'", entry.name));
    entries.push_back({fmt::format("{}{}/{}", resources, fmu::artifact_folder, entry.name),
                       std::move(entry.bytes)});
  }
  return pack_zip(entries, true);
}

}  // namespace fieldcast::cli
