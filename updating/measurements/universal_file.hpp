#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.hpp"

// The layout of a universal file: numbered datasets of Fortran records, each between lines of "-1".
namespace fieldcast::updating {

/// One dataset, read from front to back. Every fault throws an InputError that gives its line.
class Dataset {
 public:
  Dataset(int type, Place start) : type(type), start_(std::move(start)) {}

  [[nodiscard]] bool ended() const;
  /// The line last read.
  [[nodiscard]] Place place() const { return {start_.file, start_.line + static_cast<int>(next_)}; }

  void skip(std::size_t count);
  /// The numbers on the next line, of which there must be at least `least`.
  [[nodiscard]] std::vector<double> line(std::size_t least);
  /// The numbers on as many lines as hold `count`.
  [[nodiscard]] std::vector<double> numbers(std::size_t count);
  /// Converts a label or count to an integer. Throws InputError if it is not one.
  [[nodiscard]] int whole(double value) const;

  int type;
  std::vector<std::string> lines;

 private:
  Place start_;
  std::size_t next_ = 0;
};

[[nodiscard]] bool is_universal_file(const std::filesystem::path& file);

/// The lines of time histories and spectra, which may be binary, are not kept.
[[nodiscard]] std::vector<Dataset> read_datasets(const std::filesystem::path& file);

}  // namespace fieldcast::updating
