#include "campaign/dataset.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "campaign/records.hpp"
#include "campaign/sealed.hpp"
#include "core/table.hpp"

namespace fieldcast::campaign {
namespace {

constexpr int dataset_version = 1;

template <typename Quantities>
Json names_and_units(const Quantities& quantities) {
  auto list = Json::array();
  for (const auto& each : quantities) list.push_back(Json::array({each.name, each.unit}));
  return list;
}

/// The columns that tell runs apart. Those that would tell none apart are left out.
class RunLabels {
 public:
  explicit RunLabels(const std::vector<Dataset::Row>& rows)
      : replicated_(rows.back().replication > 1),
        levelled_(rows.back().request.fidelity != rows.front().request.fidelity) {}

  void head(TableWriter& table) const {
    table.text("point");
    if (replicated_) table.text("replication").text("seed");
    if (levelled_) table.text("mesh_level");
  }
  void write(const Dataset::Row& row, TableWriter& table) const {
    table.text(std::to_string(row.point));
    if (replicated_)
      table.text(std::to_string(row.replication)).text(std::to_string(row.request.seed));
    if (levelled_) table.number(row.request.fidelity.mesh);
  }

 private:
  bool replicated_;
  bool levelled_;
};

}  // namespace

void describe_dataset(const std::filesystem::path& folder, const Design& design,
                      std::span<const Input> inputs, std::span<const Output> outputs,
                      const Findings& found, const Json& provenance) {
  auto levels = Json::array();
  for (const auto* trials : std::array<const Trials*, 2>{&found, &found.cheap})
    if (!trials->requests.empty())
      levels.push_back({{"like", to_record(trials->requests[0])}, {"points", trials->points()}});
  write_sealed(folder / dataset_file, {{"version", dataset_version},
                                       {"inputs", names_and_units(inputs)},
                                       {"outputs", names_and_units(outputs)},
                                       {"seed", design.seed},
                                       {"replications", design.replications},
                                       {"provenance", provenance},
                                       {"levels", levels}});
}

Dataset::Dataset(const std::filesystem::path& folder, const Notify& notify) {
  const auto record = read_sealed(folder / dataset_file, dataset_version, notify);
  if (record.is_null())
    throw InputError(
        {folder.string()},
        "holds no finished campaign. Name a run folder, or finish it with `fieldcast run`.");
  for (const auto& input : record.at("inputs"))
    inputs.push_back({.name = input.at(0), .unit = input.at(1)});
  for (const auto& output : record.at("outputs")) outputs.push_back({output.at(0), output.at(1)});
  provenance = one_line(record.at("provenance"));
  recorded = read_journal(folder, notify);

  const Design design{.seed = record.at("seed"), .replications = record.at("replications")};
  const std::string model = record.at("provenance").at("model_digest");
  for (const auto& level : record.at("levels")) {
    auto requests = point_requests(design, level.at("points").get<std::vector<Point>>(),
                                   request_from(level.at("like")));
    for (std::size_t run = 0; run < requests.size(); ++run) {
      auto key = result_key(model, requests[run]);
      if (!recorded.results.contains(key))
        throw InputError({folder.string()},
                         "has lost some runs. Make them again with `fieldcast run`.");
      rows.push_back({run / design.runs_a_point() + 1, run % design.runs_a_point() + 1,
                      std::move(requests[run]), std::move(key)});
    }
  }
}

std::span<const FieldEntry> Dataset::field_entries(const Row& row) const {
  const auto found = recorded.field_entries.find(row.key);
  if (!row.request.keep_fields || found == recorded.field_entries.end()) return {};
  return found->second;
}

std::vector<Field> Dataset::fields(const Row& row) const {
  if (field_entries(row).empty()) return {};
  auto kept = recorded.fields(row.key);
  if (!kept)
    throw WorkError("{}: the fields of point {} are damaged. Make them again with `fieldcast run`.",
                    recorded.folder.string(), row.point);
  return std::move(*kept);
}

void Dataset::write_runs(const Write& write) const {
  const RunLabels labels(rows);
  TableWriter table;
  labels.head(table);
  for (const auto& input : inputs) table.text(input.name);
  for (const auto& output : outputs) table.text(output.name);
  table.text("status").text("reason").end_row();
  for (const auto& row : rows) {
    const auto& run = result(row);
    labels.write(row, table);
    for (const double value : row.request.inputs) table.number(value);
    for (std::size_t i = 0; i < outputs.size(); ++i) table.number(run.ok() ? run.outputs[i] : NAN);
    table.text(run.ok() ? "ok" : "failed").text(run.failure).end_row();
    write(table.take());
  }
}

void Dataset::write_fields(const Write& write) const {
  const auto shapes = field_shapes(*this);
  const RunLabels labels(rows);
  TableWriter table;
  labels.head(table);
  table.text("node");
  for (const auto& [name, components, nodes] : shapes)
    for (std::size_t i = 0; i < components; ++i)
      table.text(components == 1   ? name
                 : components <= 3 ? fmt::format("{}_{}", name, "xyz"[i])
                                   : fmt::format("{}_{}", name, i + 1));
  table.end_row();

  for (const auto& row : rows) {
    std::vector<std::vector<double>> values(shapes.size());
    std::size_t nodes = 0;
    for (auto& field : fields(row)) {
      nodes = std::max(nodes, field.values.size() / field.components);
      const auto shape = std::find_if(shapes.begin(), shapes.end(),
                                      [&](const auto& each) { return each.name == field.name; });
      values[shape - shapes.begin()] = std::move(field.values);
    }
    for (std::size_t node = 0; node < nodes; ++node) {
      labels.write(row, table);
      table.text(std::to_string(node + 1));
      for (std::size_t k = 0; k < shapes.size(); ++k)
        for (auto i = node * shapes[k].components; i < (node + 1) * shapes[k].components; ++i)
          table.number(i < values[k].size() ? values[k][i] : NAN);
      table.end_row();
    }
    write(table.take());
  }
}

std::vector<FieldShape> field_shapes(const Dataset& dataset) {
  std::vector<FieldShape> shapes;
  for (const auto& row : dataset.rows) {
    for (const auto& entry : dataset.field_entries(row)) {
      auto shape = std::find_if(shapes.begin(), shapes.end(),
                                [&](const auto& each) { return each.name == entry.name; });
      if (shape == shapes.end())
        shape = shapes.insert(shape, {entry.name, static_cast<std::size_t>(entry.components)});
      shape->nodes = std::max(shape->nodes, entry.count / shape->components);
    }
  }
  return shapes;
}

void replace_by_draft(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& draft)>& fill) {
  const auto draft = file.parent_path() / fmt::format(".draft-{:x}", getpid());
  try {
    fill(draft);
    rename(draft, file);
  } catch (...) {
    std::error_code ignored;
    remove(draft, ignored);
    throw;
  }
}

}  // namespace fieldcast::campaign
