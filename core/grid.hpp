#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/field.hpp"

namespace fieldcast {

/// A mesh as ParaView takes it: VTK's unstructured grid.
struct Grid {
  std::vector<double> points;  ///< x, y and z of each node.
  std::vector<std::int32_t> connectivity;
  std::vector<std::int64_t> ends;  ///< The end offset of each cell's nodes in `connectivity`.
  std::vector<std::uint8_t> types;
};

/// Writes a .vtu file.
void write_vtu(const std::filesystem::path& path, const Grid& grid, std::span<const Field> fields);

/// Fields over time. For "a.vtu" the frames are "a-0000.vtu" and so on, "a.pvd" lists them, and
/// "a.vtu" itself holds the last.
class FieldSeries {
 public:
  /// `times` are those of the frames that an interrupted run has written already.
  explicit FieldSeries(std::filesystem::path path, std::vector<double> times = {})
      : path_(std::move(path)), times_(std::move(times)) {}

  void add(double time, const Grid& grid, std::span<const Field> fields);

 private:
  [[nodiscard]] std::string frame_name(std::size_t frame) const;

  std::filesystem::path path_;
  std::vector<double> times_;
};

}  // namespace fieldcast
