// Writes a run folder's training data as HDF5 for `fieldcast dataset`. It is a program of its own
// because loading HDF5 and its libraries would slow the start of every other command.

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <utility>

#include "campaign/dataset.hpp"

namespace {

using namespace fieldcast;
using campaign::Dataset;

template <typename Status>
Status checked(Status status) {
  if (status < 0) throw WorkError("cannot be written. Check the folder and its free space.");
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle extent(const std::vector<hsize_t>& sizes) {
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

void set_attribute(hid_t object, const char* name, const std::string& text) {
  const Handle attribute(H5Acreate2(object, name, text_type(), Handle(H5Screate(H5S_SCALAR)),
                                    H5P_DEFAULT, H5P_DEFAULT));
  const char* letters = text.c_str();
  checked(H5Awrite(attribute, text_type(), &letters));
}

/// Adds a group that lists its members in creation order, which is the study's order.
Handle add_group(hid_t file, const char* name) {
  const Handle settings(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_link_creation_order(settings, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return Handle(H5Gcreate2(file, name, H5P_DEFAULT, settings, H5P_DEFAULT));
}

Handle add_array(hid_t group, std::string name, hid_t type, const std::vector<hsize_t>& sizes,
                 hid_t settings = H5P_DEFAULT) {
  std::replace(name.begin(), name.end(), '/', '_');
  return Handle(
      H5Dcreate2(group, name.c_str(), type, extent(sizes), H5P_DEFAULT, settings, H5P_DEFAULT));
}

template <typename Read>
Handle add_column(hid_t group, const std::string& name, hid_t type, const Dataset& data,
                  Read read) {
  std::vector<decltype(read(data.rows[0]))> values(data.rows.size());
  std::transform(data.rows.begin(), data.rows.end(), values.begin(), read);
  auto column = add_array(group, name, type, {values.size()});
  checked(H5Dwrite(column, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return column;
}

void write_runs(hid_t file, const Dataset& data) {
  using Row = const Dataset::Row&;
  const auto inputs = add_group(file, "inputs");
  for (std::size_t i = 0; i < data.inputs.size(); ++i)
    set_attribute(add_column(inputs, data.inputs[i].name, H5T_NATIVE_DOUBLE, data,
                             [&](Row row) { return row.request.inputs[i]; }),
                  "unit", data.inputs[i].unit);
  const auto outputs = add_group(file, "outputs");
  for (std::size_t i = 0; i < data.outputs.size(); ++i)
    set_attribute(add_column(outputs, data.outputs[i].name, H5T_NATIVE_DOUBLE, data,
                             [&](Row row) {
                               return data.result(row).ok() ? data.result(row).outputs[i] : NAN;
                             }),
                  "unit", data.outputs[i].unit);

  const auto runs = add_group(file, "runs");
  const auto add_count = [&](const char* name, const std::function<std::int64_t(Row)>& read) {
    add_column(runs, name, H5T_NATIVE_INT64, data, read);
  };
  add_count("point", [](Row row) { return row.point; });
  add_count("replication", [](Row row) { return row.replication; });
  add_count("seed", [](Row row) { return row.request.seed; });
  add_count("mesh_level", [](Row row) { return row.request.fidelity.mesh; });
  add_count("ok", [&](Row row) { return data.result(row).ok(); });
  add_column(runs, "seconds", H5T_NATIVE_DOUBLE, data,
             [&](Row row) { return data.result(row).seconds; });
  add_column(runs, "reason", text_type(), data,
             [&](Row row) { return data.result(row).failure.c_str(); });
}

void write_fields(hid_t file, const Dataset& data) {
  const auto group = add_group(file, "fields");
  std::map<std::string, Handle> arrays;
  for (const auto& [name, components, nodes] : campaign::field_shapes(data)) {
    if (nodes == 0) continue;
    const Handle settings(H5Pcreate(H5P_DATASET_CREATE));
    const double missing = NAN;
    const std::array<hsize_t, 3> chunk{1, std::min<hsize_t>(nodes, 1 << 24), components};
    checked(H5Pset_chunk(settings, 3, chunk.data()));
    checked(H5Pset_fill_value(settings, H5T_NATIVE_DOUBLE, &missing));
    arrays.emplace(name, add_array(group, name, H5T_NATIVE_DOUBLE,
                                   {data.rows.size(), nodes, components}, settings));
  }
  for (hsize_t run = 0; run < data.rows.size(); ++run) {
    for (const auto& field : data.fields(data.rows[run])) {
      if (field.values.empty()) continue;
      const auto& array = arrays.at(field.name);
      const auto components = static_cast<hsize_t>(field.components);
      const std::vector<hsize_t> start{run, 0, 0};
      const std::vector<hsize_t> sizes{1, field.values.size() / components, components};
      const Handle part(H5Dget_space(array));
      checked(
          H5Sselect_hyperslab(part, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
      checked(H5Dwrite(array, H5T_NATIVE_DOUBLE, extent(sizes), part, H5P_DEFAULT,
                       field.values.data()));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("This program is started by `fieldcast dataset`. Run that instead.\n", stderr);
    return 2;
  }
  H5dont_atexit();  // Its handler crashes on a file that could not be closed.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  try {
    const Dataset data(argv[1],
                       [](const std::string& text) { std::fprintf(stderr, "%s\n", text.c_str()); });
    campaign::replace_by_draft(argv[2], [&](const std::filesystem::path& draft) {
      const Handle file(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
      set_attribute(file, "provenance", data.provenance);
      write_runs(file, data);
      write_fields(file, data);
      checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
    });
  } catch (const InputError& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s: %s\n", argv[2], error.what());
    return 1;
  }
}
