#include "fem/mesh/geometry.hpp"

#include <malloc.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/settings.hpp"
#include "core/units.hpp"
#include "fem/mesh/build.hpp"
#include "fem/mesh/contact.hpp"
#include "fem/mesh/deck_import.hpp"
#include "fem/mesh/geometry_files.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/mesh/morph.hpp"
#include "fem/mesh/surface_map.hpp"
#include "fem/plausibility.hpp"

namespace fieldcast::fem {

class Geometry::Mesher {
  struct Reference;

 public:
  Mesher(const Section& model, std::span<const Input> inputs, GroupRoles roles)
      : model_(model),
        inputs_(inputs.begin(), inputs.end()),
        file_(read_geometry_file(model)),
        sources_(file_),
        nominal_(nominal_values(inputs)) {
    file_.roles = std::move(roles);
    if (model.find("deck")) {
      translation_ = Json::parse(model.at("translation").canonical());
      order_ = lowest_order(*file_.deck);
      file_.roles.bonded = false;
    } else if (const auto order = model.find("order")) {
      order_ = static_cast<int>(order->integer(1, 2));
    }
    if (const auto size = model.find("mesh_size")) {
      if (file_.format == Format::mesh)
        throw InputError(size->place(), "a mesh file is used as it stands. Remove this key.");
      size_ = Expression(measured(*size, measures::length), inputs, "", positive);
    }
    if (const auto setting = model.find("mesh_tolerance"))
      tolerance = number_between(*setting, 1e-6, 1);
    if (const auto table = model.find("parameters"))
      for (const auto& [name, setting] : table->section().entries()) {
        if (!declares(name))
          throw InputError(setting.place(),
                           "{} does not declare this with DefineConstant[{} = ...]. {}",
                           file_.path.filename().string(), name,
                           sources_.constants.empty() ? "Declare it there, in a .geo file."
                                                      : suggest(name, sources_.constants));
        parameters_.emplace(name, read_parameter(name, setting));
      }
    file_.constrains_cells = structured() || sources_.words.contains("Periodic");
    // Morphing cannot move the cells of a thin wall, and a script's own volumes are its to mesh.
    const bool imports =
        sources_.words.contains("Merge") || sources_.words.contains("ShapeFromFile");
    if (!file_.is_cad() && (!imports || file_.constrains_cells || has_shape_inputs()))
      file_.roles.sweeps_walls = false;
  }

  void refuse_unreal_size() {
    if (!translation_.is_null()) return;
    const Mesh& mesh = *reference(0).mesh;
    if (!file_.study_gives_unit && !file_.has_own_unit()) refuse_unreal_body(model_, inputs_, mesh);
    if (size_ && !states_its_unit(model_.at("mesh_size")))
      refuse_unreal_cells(*size(nominal_), size_->place(), mesh, file_.study_unit);
  }

  [[nodiscard]] bool has_shape_inputs() const {
    return std::ranges::any_of(parameters_, [](const auto& p) { return p.second.uses_inputs(); });
  }

  [[nodiscard]] bool uses_input(std::size_t index) const {
    return (size_ && size_->uses_input(index)) ||
           std::ranges::any_of(parameters_,
                               [&](const auto& p) { return p.second.uses_input(index); });
  }

  [[nodiscard]] bool chooses_mesh() const {
    return file_.format != Format::mesh && !size_ && !structured() && !declares(refinement) &&
           !sources_.sets_cells;
  }

  void adapt(const std::function<ErrorEstimates(const MeshInstance&)>& appraise, int most_nodes) {
    auto estimates = appraise(reference(0));
    // The first mesh is too coarse to tell a fillet from a singular corner.
    for (auto& band : estimates.bands) band.singular = false;
    for (int round = 0; round < most_rounds; ++round) {
      const Mesh& mesh = *reference(0).mesh;
      auto sizes =
          refined_sizes(mesh, sizes_ ? *sizes_ : sizes_of_surface(mesh), estimates, most_nodes);
      if (!sizes) return;
      std::swap(sizes, sizes_);
      auto before = std::exchange(references_, {});
      try {
        const double worst = std::exchange(estimates, appraise(reference(0))).worst();
        // Stop once progress stalls within tolerance: every new mesh has a few poor cells.
        if (estimates.worst() <= 0.6 && estimates.worst() > 0.75 * worst) return;
      } catch (const std::runtime_error&) {
        // Fall back on the previous mesh, which solved. Its errors will be reported.
        sizes_ = std::move(sizes);
        references_ = std::move(before);
        static_cast<void>(appraise(reference(0)));
        return;
      }
    }
  }

  const MeshInstance& reference(int level) {
    const bool is_new = !references_.contains(level);
    const auto& meshed = reference_at(level).meshed;
    // Gmsh frees many small objects, whose pages the solver's large arrays would not reuse.
    if (is_new) malloc_trim(0);
    return meshed;
  }

  MeshInstance at(std::span<const double> inputs, int level) {
    const auto& reference = reference_at(level);
    if (constants(inputs, level) == constants(nominal_, level) && size(inputs) == size(nominal_))
      return reference.meshed;
    // The analyses of one study ask for the same shape in turn.
    ShapeKey shape{reference.meshed.mesh, constants(inputs, level), size(inputs)};
    if (shape != last_shape_) {
      last_mesh_ = reshaped(reference, inputs, level);
      last_shape_ = std::move(shape);
    }
    return last_mesh_;
  }

  MeshInstance reshaped(const Reference& reference, std::span<const double> inputs, int level) {
    // Gmsh reads the files again, and the user may have edited them before or while it does.
    sources_.files.require_unchanged();
    GmshModel model(file_, constants(inputs, level));
    sources_.files.require_unchanged();
    const bool may_move = size(inputs) == size(nominal_);
    // A structured mesh comes out with the same cells by itself, with every node in its true place.
    std::optional<Tessellation> fresh;
    if (structured() || !may_move) {
      fresh = model.tessellate(meshing(inputs, level));
      if (fresh->entities == reference.entities)
        if (auto moved = move_nodes(reference, fresh->points)) return *moved;
    }
    auto again = meshing(inputs, level);
    std::optional<SizeField> carried;
    if (const auto points = may_move ? reference.morph->fit(model) : std::nullopt) {
      if (auto moved = move_nodes(reference, *points)) return *moved;
      if (sizes_) again.sizes = &carried.emplace(carry_sizes(reference, *points));
    }

    if (!fresh) fresh = model.tessellate(again);
    MeshInstance meshed = finish(*fresh).meshed;
    meshed.same_cells = false;
    if (may_move)
      meshed.notes.emplace_back(
          "The body was meshed afresh, since moving the nominal mesh's nodes "
          "this far would spoil its cells.");
    return meshed;
  }

  Json provenance() {
    const Mesh& mesh = *reference(0).mesh;
    return {{"files", sources_.files.digests()},
            {"digest", digest_of(mesh)},
            {"cells", mesh.cells.size()},
            {"nodes", mesh.node_count()},
            {"order", mesh.order}};
  }

  double tolerance = 0.05;

 private:
  static constexpr int most_rounds = 8;
  /// The constant through which a script that fixes its cells can take part in refinement.
  static constexpr const char* refinement = "refinement";
  static constexpr double level_ratio = 1.5;

  struct Reference {
    MeshInstance meshed;
    std::vector<int> source_node;
    std::vector<std::pair<int, int>> joined;
    std::vector<Tessellation::Entity> entities;
    std::optional<Morph> morph;
  };

  using ShapeKey =
      std::tuple<std::shared_ptr<const Mesh>, std::map<std::string, double>, std::optional<double>>;

  /// A parameter with a unit of length is converted to the geometry file's unit. Any other is
  /// passed unchanged, since nothing shows whether it is a length.
  [[nodiscard]] Expression read_parameter(const std::string& name, const Setting& setting) const {
    const auto unit = unit_of_lone_input(setting);
    const auto is_length = !unit.empty() && conversion_to_si(unit, measures::length);
    if (!states_its_unit(setting) || (!unit.empty() && !is_length)) return {setting, inputs_};
    const Expression length(measured(setting, measures::length), inputs_);
    Expression converted(fmt::format("({}) / {}", length.text(), file_.unit), inputs_,
                         setting.place());
    if (!is_length) return converted;
    // The script may convert the input itself, so choose the value that is nearer its default.
    Expression bare(setting, inputs_);
    if (std::abs(converted(nominal_) - bare(nominal_)) <= 1e-12 * std::abs(bare(nominal_)))
      return bare;
    const double usual = GmshModel(file_, {}).constant(name);
    const auto distance = [&](const Expression& value) {
      return std::abs(std::log(std::abs(value(nominal_) / usual)));
    };
    return distance(bare) < distance(converted) ? bare : converted;
  }

  [[nodiscard]] bool declares(const std::string& name) const {
    return std::ranges::find(sources_.constants, name) != sources_.constants.end();
  }

  [[nodiscard]] bool structured() const {
    return sources_.words.contains("Transfinite") || sources_.words.contains("Layers");
  }

  [[nodiscard]] std::optional<double> size(std::span<const double> inputs) const {
    return size_ ? std::optional((*size_)(inputs)) : std::nullopt;
  }

  [[nodiscard]] std::map<std::string, double> constants(std::span<const double> inputs,
                                                        int level) const {
    std::map<std::string, double> values;
    if (declares(refinement) && level != 0) values[refinement] = base_refinement_;
    for (const auto& [name, expression] : parameters_) values[name] = expression(inputs);
    if (values.contains(refinement)) values[refinement] *= std::pow(level_ratio, level);
    return values;
  }

  [[nodiscard]] Meshing meshing(std::span<const double> inputs, int level) const {
    Meshing result{.order = order_, .size = size(inputs), .sizes = sizes_ ? &*sizes_ : nullptr};
    if (declares(refinement)) {
      if (result.size) *result.size /= std::pow(level_ratio, level);
    } else if (file_.format != Format::mesh && !structured()) {
      result.size_factor = std::pow(level_ratio, -level);
    } else if (level >= 0) {
      result.splits = level;
    } else {
      throw InputError(file_.place,
                       "the file fixes the cells, so there is no coarser mesh. Use a "
                       ".geo that scales its counts by DefineConstant[refinement = 1].");
    }
    return result;
  }

  void note_parts(const Mesh& mesh, std::vector<std::string>& notes) const {
    if (mesh.part_count > 1 && !mesh.has_members() && file_.roles.tied.empty() &&
        translation_.is_null())
      notes.push_back(fmt::format("The body is in {} unconnected parts, which share no faces.",
                                  mesh.part_count));
  }

  Reference finish(Tessellation& tessellation) const {
    Reference result;
    if (const int folded = file_.format == Format::mesh ? 0 : unfold(tessellation); folded > 0)
      result.meshed.notes.push_back(fmt::format(
          "{} cells were too coarse to follow the curved surface and were partly straightened. "
          "A smaller mesh_size avoids that.",
          folded));
    auto built = build_mesh(tessellation, order_, file_.roles, file_.place);
    if (!translation_.is_null() && translation_.value("node_numbers", false))
      built.mesh.deck_nodes = built.source_node;
    note_parts(built.mesh, result.meshed.notes);
    result.meshed.mesh = std::make_shared<const Mesh>(std::move(built.mesh));
    result.joined = std::move(built.joined);
    result.source_node = std::move(built.source_node);
    return result;
  }

  const Reference& reference_at(int level) {
    if (references_.contains(level)) return references_.at(level);
    if (level != 0) reference_at(0);
    if (file_.deck) return references_.emplace(level, import_deck(level)).first->second;
    const auto given = constants(nominal_, level);
    sources_.files.require_unchanged();
    GmshModel model(file_, given);
    sources_.files.require_unchanged();
    for (const auto& [name, expression] : parameters_)
      if (model.constant(name) != given.at(name))
        throw InputError(expression.place(),
                         "{} assigns to '{}' itself, so this value would be "
                         "lost. Set it there only in DefineConstant.",
                         file_.path.filename().string(), name);
    if (level == 0 && declares(refinement)) base_refinement_ = model.constant(refinement);

    auto tessellation = model.tessellate(meshing(nominal_, level));
    auto reference = finish(tessellation);
    if (auto& mesh = reference.meshed.mesh; level > 0 && file_.format == Format::mesh)
      mesh = descended(*mesh, reference_at(0).meshed.mesh);
    std::ranges::copy(model.notes(), std::back_inserter(reference.meshed.notes));
    if (has_shape_inputs()) {
      reference.entities = tessellation.entities;
      reference.morph.emplace(std::move(tessellation), model);
    }
    return references_.emplace(level, std::move(reference)).first->second;
  }

  Reference import_deck(int level) {
    if (level != 0 && !translation_.is_null())
      throw InputError(file_.place,
                       "a deck's model is solved on its own mesh alone. To refine that mesh, name "
                       "the deck as the `geometry`, and state the model in the study.");
    const int splits = meshing(nominal_, level).splits;
    auto tessellation = translation_.is_null() ? bare_mesh(*file_.deck, file_.unit)
                                               : model_mesh(*file_.deck, translation_);
    for (int i = 0; i < splits; ++i) tessellation = subdivide(tessellation);
    auto reference = finish(tessellation);
    if (auto& mesh = reference.meshed.mesh; level > 0)
      mesh = descended(*mesh, reference_at(0).meshed.mesh);
    return reference;
  }

  [[nodiscard]] std::optional<MeshInstance> move_nodes(const Reference& reference,
                                                       const std::vector<Point>& points) const {
    Mesh mesh = *reference.meshed.mesh;
    for (int node = 0; node < mesh.node_count(); ++node)
      mesh.points[node] = points[reference.source_node[node]];
    if (!keeps_cells_sound(*reference.meshed.mesh, mesh.points)) return std::nullopt;
    // Solids that touched may have parted, and others may have met.
    const double tolerance = contact_tolerance(bounding_box(mesh).diagonal().norm());
    for (const auto& [a, b] : reference.joined)
      if ((points[a] - points[b]).norm() > tolerance) return std::nullopt;
    if (const auto contact = file_.roles.bonded ? find_contact(mesh) : Contact();
        contact.misfit || !contact.twins.empty())
      return std::nullopt;
    MeshInstance moved{std::make_shared<const Mesh>(std::move(mesh))};
    note_parts(*moved.mesh, moved.notes);
    return moved;
  }

  /// Moves the adaptive size field with the morphed nodes, so that it follows the body's features.
  [[nodiscard]] SizeField carry_sizes(const Reference& reference,
                                      const std::vector<Point>& points) const {
    const Mesh& mesh = *reference.meshed.mesh;
    std::vector<SizeField::Source> sources;
    for (int node = 0; node < mesh.node_count(); ++node) {
      const double size = (*sizes_)(mesh.points[node]);
      sources.push_back({points[reference.source_node[node]], size, size / 2});
    }
    return SizeField(std::move(sources));
  }

  Section model_;
  std::vector<Input> inputs_;
  GeometryFile file_;
  GeometrySources sources_;
  std::vector<double> nominal_;
  Json translation_;  ///< If a deck gives the whole model, the places that its entries name.
  int order_ = 2;
  std::optional<Expression> size_;
  std::map<std::string, Expression> parameters_;
  double base_refinement_ = 1;
  std::optional<SizeField> sizes_;  ///< Set by adaptive refinement.
  std::map<int, Reference> references_;
  ShapeKey last_shape_;
  MeshInstance last_mesh_;
};

Geometry::Geometry(const Section& model, std::span<const Input> inputs, GroupRoles roles)
    : mesher_(std::make_shared<Mesher>(model, inputs, std::move(roles))) {}

const MeshInstance& Geometry::reference(int level) const { return mesher_->reference(level); }

MeshInstance Geometry::at(std::span<const double> inputs, int level) const {
  return mesher_->at(inputs, level);
}

void Geometry::refuse_unreal_size() const { mesher_->refuse_unreal_size(); }

double Geometry::tolerance() const { return mesher_->tolerance; }

bool Geometry::chooses_mesh() const { return mesher_->chooses_mesh(); }

void Geometry::adapt(const std::function<ErrorEstimates(const MeshInstance&)>& appraise,
                     int most_nodes) {
  if (chooses_mesh()) mesher_->adapt(appraise, most_nodes);
}

bool Geometry::has_shape_inputs() const { return mesher_->has_shape_inputs(); }

bool Geometry::uses_input(std::size_t index) const { return mesher_->uses_input(index); }

Json Geometry::provenance() const { return mesher_->provenance(); }

}  // namespace fieldcast::fem
