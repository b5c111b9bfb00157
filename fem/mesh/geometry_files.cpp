#include "fem/mesh/geometry_files.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/json.hpp"
#include "core/units.hpp"
#include "decks/readers.hpp"

namespace fieldcast::fem {
namespace {

std::string extension_of(const std::filesystem::path& path) {
  auto extension = path.extension().string();
  for (char& letter : extension) letter = std::tolower(static_cast<unsigned char>(letter));
  return extension;
}

/// The words, quoted strings and punctuation marks of a script, without its comments.
std::vector<std::string_view> tokens_of(std::string_view text) {
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  const auto through = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size()) + end.size();
  };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const bool comment = text.starts_with("//") || text.starts_with("/*");
    const std::size_t word = std::find_if_not(text.begin(), text.end(), in_word) - text.begin();
    const std::size_t length = comment          ? through(text[1] == '/' ? "\n" : "*/", 2)
                               : text[0] == '"' ? through("\"", 1)
                                                : std::max<std::size_t>(word, 1);
    if (!comment && std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

/// Whether the statement that begins at `tokens` affects the cell sizes.
bool sizes_cells(std::span<const std::string_view> tokens) {
  const auto word = tokens[0];
  if (word == "Point" && tokens.size() > 1 && tokens[1] == "(") {
    const auto end = std::ranges::find(tokens, ";");
    // A point's cell size is the fourth number between its braces.
    int depth = 0;
    int commas = 0;
    for (auto token = std::find(tokens.begin(), end, "{"); token != end; ++token) {
      depth += *token == "{" || *token == "(" ? 1 : *token == "}" || *token == ")" ? -1 : 0;
      commas += depth == 1 && *token == "," ? 1 : 0;
    }
    return commas >= 3;
  }
  if (word == "Mesh") return tokens.size() > 1 && tokens[1] != ".";
  return word.starts_with("MeshSize") || word.starts_with("Characteristic") ||
         word.starts_with("Minimum") || word == "Field" || word == "Periodic" ||
         word == "SubdivisionAlgorithm" || word.ends_with(".msh\"") || word.ends_with(".stl\"");
}

/// Detects malformed files. Gmsh gives no cause for these, and runs a bad .msh file as a script.
void check_form(const std::filesystem::path& path, std::string_view text) {
  const auto require = [&](bool holds, std::string_view message) {
    if (!holds) throw InputError({path.string()}, "{}", message);
  };
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  constexpr std::string_view cut_short = "is cut short. Copy or export it again.";
  const auto extension = extension_of(path);
  if (extension == ".msh") {
    require(text.starts_with("$MeshFormat") || text.starts_with("$Comments"),
            "does not start with $MeshFormat, so it is not a Gmsh mesh. "
            "Export it from Gmsh again or, if you edited it, save it with no byte-order mark.");
    require(text.substr(text.rfind("\n$") + 1).starts_with("$End"), cut_short);
  } else if (extension == ".step" || extension == ".stp") {
    require(has("ISO-10303-21") && !text.starts_with("\xEF\xBB\xBF"),
            "does not start with ISO-10303-21, so it is not a STEP file. "
            "Export it again or, if you edited it, save it as UTF-8 with no byte-order mark.");
    require(has("END-ISO-10303-21"), cut_short);
  } else if (extension == ".iges" || extension == ".igs") {
    // The 73rd column of a line names its section, from Start to Terminate.
    const auto section_at = [&](std::size_t line) {
      return text.size() > line + 72 ? text[line + 72] : ' ';
    };
    require(section_at(0) == 'S' || section_at(0) == 'G',
            "does not start as an IGES file does. Export it again, in lines of 80 characters and "
            "with no byte-order mark.");
    require(section_at(text.rfind("\nS") + 1) == 'T', cut_short);
  } else if (extension == ".brep") {
    require(has("CASCADE Topology V") && !has({"\0", 1}) && !text.starts_with("\xEF\xBB\xBF"),
            "is not a BREP file in text. Export it again, as text with no byte-order mark.");
    // Each shape's record ends in '*', and a reference to the top-level shape follows the last.
    const auto whole = text.find_first_not_of(" \r\n", text.rfind('*') + 1);
    require(whole != std::string_view::npos && text.size() - whole < 32 &&
                (text.substr(whole).starts_with("+1 ") || text.substr(whole).starts_with("-1 ")),
            cut_short);
  } else if (extension == ".geo") {
    require(!has({"\0", 1}), "is binary or UTF-16. Save it as plain text, in UTF-8.");
    require(has("\n") || !has("\r"), "ends its lines with CR alone. Save it with LF or CRLF.");
  }
}

bool names_a_region(const Json& settings) {
  return settings.contains("region") ||
         (settings.is_structured() &&
          std::any_of(settings.begin(), settings.end(), names_a_region));
}

/// Notes the regions that materials name, which decide the volumes to mesh. Models validate them.
void note_regions(const Section& model, GeometryFile& file) {
  const auto settings = Json::parse(model.canonical());
  for (const auto& material : settings.value("materials", Json::array())) {
    if (!material.contains("region"))
      file.has_remainder = names_a_region(settings);
    else
      for (const auto& name : material["region"])
        file.material_regions.insert(name.is_string() ? name.get<std::string>() : name.dump());
  }
}

}  // namespace

GeometryFile read_geometry_file(const Section& model) {
  static const std::map<std::string, Format> formats{
      {".geo", Format::script}, {".step", Format::step}, {".stp", Format::step},
      {".iges", Format::iges},  {".igs", Format::iges},  {".brep", Format::brep},
      {".msh", Format::mesh}};
  const auto setting = model.at("geometry");
  GeometryFile file{.path = setting.file(), .place = setting.place()};
  if (model.find("deck") ||
      (!formats.contains(extension_of(file.path)) && decks::is_deck(file.path))) {
    file.deck = decks::shared_deck(file.path);
    file.deck->sources.require_supported_mesh();
  } else if (!formats.contains(extension_of(file.path)))
    throw InputError(file.place,
                     "'{}' is not a kind of file that can be read. Export the body as "
                     ".step, .iges, .brep, .geo or .msh, or as an Abaqus or Nastran deck.",
                     setting.text());
  file.format = file.deck ? Format::mesh : formats.at(extension_of(file.path));
  file.study_gives_unit = model.find("length_unit").has_value();
  if (!file.deck) note_regions(model, file);

  // OpenCASCADE's tolerances suit millimetres, so that is what a STEP file is converted to.
  const auto system = UnitSystem::of(model);
  const double metre = system.per_si(measures::length);
  file.study_unit = system.symbol(measures::length);
  if (file.has_own_unit()) file.unit = 1e-3 * metre;
  if (const auto unit = model.find("length_unit")) {
    if (file.has_own_unit())
      throw InputError(unit->place(), "a STEP or IGES file states its own unit. Remove this key.");
    static const std::map<std::string, double> metres{{"m", 1},     {"cm", 1e-2},   {"mm", 1e-3},
                                                      {"um", 1e-6}, {"in", 0.0254}, {"ft", 0.3048}};
    file.unit = metre * metres.at(unit->choice({"m", "cm", "mm", "um", "in", "ft"}));
  }
  return file;
}

GeometrySources::GeometrySources(const GeometryFile& file) {
  const auto folder = file.path.parent_path();
  if (!file.deck) {
    add(file.path, folder);
    return;
  }
  for (const auto& [path, text] : file.deck->sources.files())
    files.record(path.lexically_normal().lexically_proximate(folder.lexically_normal()), text);
}

void GeometrySources::add(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const auto name = path.lexically_normal().lexically_proximate(folder.lexically_normal());
  if (files.digests().contains(name)) return;
  const auto text = files.watch(name, path);
  check_form(path, text);
  if (extension_of(path) != ".geo") return;

  const auto last_line = tokens_of(std::string_view(text).substr(text.rfind('\n') + 1));
  if (std::ranges::find(last_line, ";") - last_line.begin() + 1 < std::ssize(last_line))
    throw InputError(
        {path.string(), 1 + static_cast<int>(std::ranges::count(text, '\n'))},
        "Gmsh would skip all but the first statement of this last line, because it has "
        "no line end. Add one.");

  const auto tokens = tokens_of(text);
  int depth = -1;  // The bracket depth inside a DefineConstant, or -1 outside one.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto token = tokens[i];
    const auto before = i > 0 ? tokens[i - 1] : "";
    words.emplace(token);
    sets_cells = sets_cells || sizes_cells(std::span(tokens).subspan(i));
    if (depth == 1 && (before == "[" || before == "(" || before == ",") && token != "]")
      constants.emplace_back(token);
    if (token == "DefineConstant") depth = 0;
    if (depth >= 0 && (token == "[" || token == "(" || token == "{")) ++depth;
    if (depth > 0 && (token == "]" || token == ")" || token == "}") && --depth == 0) depth = -1;

    const auto command = before == "(" && i > 1 ? tokens[i - 2] : before;
    if (token.size() > 2 && token[0] == '"' &&
        (command == "Include" || command == "Merge" || command == "ShapeFromFile")) {
      const auto included = path.parent_path() / token.substr(1, token.size() - 2);
      if (std::filesystem::is_regular_file(included)) add(included, folder);
    }
  }
}

}  // namespace fieldcast::fem
