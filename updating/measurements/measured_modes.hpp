#pragma once

#include <complex>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "updating/options.hpp"

namespace fieldcast::updating {

inline constexpr double not_stated = std::numeric_limits<double>::quiet_NaN();

struct MeasuredMode {
  double frequency = 0;  ///< In Hz, like its standard deviation.
  double sd = not_stated;
  double damping = not_stated;  ///< The damping ratio, like its standard deviation.
  double damping_sd = not_stated;
  double weight = 1;   ///< A mode of weight zero is paired and predicted, but not fitted.
  int model_mode = 0;  ///< The rank, from 1, of the model's mode that it must be paired with.
  /// A value for each sensor, NaN where it was not measured. Empty if there is no shape.
  std::vector<std::complex<double>> shape;
  int number = 0;  ///< Its place in the file, from 1.
};

struct MeasuredModes {
  std::string file;
  std::vector<Sensor> sensors;
  std::vector<MeasuredMode> modes;  ///< In ascending frequency.
  std::vector<std::string> notes;
};

/// Reads a table or a universal file. Throws InputError if it holds no modes.
[[nodiscard]] MeasuredModes read_modes(const std::filesystem::path& file, const Options& options);

/// The readers for each format, without the checks and sorting of read_modes().
[[nodiscard]] MeasuredModes read_mode_table(const std::filesystem::path& file,
                                            const Options& options);
[[nodiscard]] MeasuredModes read_universal_modes(const std::filesystem::path& file,
                                                 const Options& options);

/// The real shape of unit length that comes nearest to a complex one. NaN stays where it is.
[[nodiscard]] std::vector<double> real_shape(const std::vector<std::complex<double>>& shape);

}  // namespace fieldcast::updating
