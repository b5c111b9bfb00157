#include "runtime/heat/network_record.hpp"

#include "runtime/format/key_binder.hpp"

namespace fieldcast {

static void bind_count(KeyBinder& keys, const char* key, std::size_t& count, std::size_t most) {
  keys.required(key, count);
  keys.require(count >= 1 && count <= most, key);
}

static void bind_keys(KeyBinder& keys, NetworkRecord::Line& line) {
  bind_count(keys, "rows", line.rows, 100'000);
  bind_count(keys, "levels", line.levels, 1000);
  keys.required("stride", line.stride);
}

static void bind_keys(KeyBinder& keys, NetworkRecord::Gauge& gauge) {
  keys.required("kind", gauge.kind);
  keys.required("sd", gauge.sd);
  keys.added_later("loads", gauge.loads);
  keys.added_later("lines", gauge.lines);
  keys.added_later("spread", gauge.spread);
}

static void bind_keys(KeyBinder& keys, NetworkRecord& record) {
  bind_count(keys, "lumps", record.aggregates, 4096);
  bind_count(keys, "planes", record.planes, 100'000);
  bind_count(keys, "materials", record.materials, 1000);
  bind_count(keys, "tables", record.tables, 4096);
  bind_count(keys, "pieces", record.pieces, 1 << 14);
  bind_count(keys, "load_terms", record.load_terms, 32);
  keys.required("temperatures", record.temperatures);
  keys.required("step_change", record.step_change);
  keys.added_later("duration", record.duration);
  keys.added_later("variables", record.variables);
  keys.required("nodes_move", record.nodes_move);
  keys.required("lines", record.lines);
  keys.required("tried", record.tried);
  keys.optional("outputs", record.outputs);
  keys.added_later("spread", record.spread);
}

NetworkRecord read_network_record(const Artifact& artifact) {
  auto document = artifact.manifest.document;
  NetworkRecord record;
  KeyBinder(document, KeyBinder::Direction::read, artifact.file).required("model", record);
  return record;
}

void write_network_record(NetworkRecord record, Artifact& artifact) {
  KeyBinder(artifact.manifest.document, KeyBinder::Direction::write).required("model", record);
}

}  // namespace fieldcast
