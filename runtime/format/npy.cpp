#include <bit>
#include <cstring>
#include <sstream>

#include "runtime/format/entries.hpp"

namespace fieldcast {
namespace {

static_assert(std::endian::native == std::endian::little, "Arrays are stored little-endian.");

constexpr std::string_view npy_magic("\x93NUMPY\x01\x00", 8);
constexpr std::string_view npy_opening = "{'descr': '<f8', 'fortran_order': False, 'shape': (";
constexpr std::size_t npy_prefix = npy_magic.size() + 2;
constexpr std::size_t npy_alignment = 64;

}  // namespace

std::string encode_npy(const Array& array) {
  std::string header(npy_opening);
  for (const auto extent : array.shape) header += std::to_string(extent) + ", ";
  header += ")}";
  header.append(npy_alignment - 1 - (npy_prefix + header.size()) % npy_alignment, ' ') += '\n';

  std::string bytes(npy_magic);
  bytes += {static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(array.values.data()),
                      array.values.size() * sizeof(double));
}

std::optional<Array> decode_npy(std::string_view bytes) {
  if (bytes.size() < npy_prefix || !bytes.starts_with(npy_magic)) return {};
  std::uint16_t header_size = 0;
  std::memcpy(&header_size, bytes.data() + npy_magic.size(), sizeof header_size);
  const auto header = bytes.substr(npy_prefix, header_size);
  if (header.size() != header_size || !header.starts_with(npy_opening)) return {};
  const auto data = bytes.substr(npy_prefix + header_size);

  Array array;
  std::size_t size = sizeof(double);
  std::istringstream extents{std::string(header.substr(npy_opening.size()))};
  for (std::size_t extent = 0; extents >> extent; extents.ignore()) {
    array.shape.push_back(extent);
    if (__builtin_mul_overflow(size, extent, &size)) return {};
  }
  if (size != data.size()) return {};
  array.values.resize(size / sizeof(double));
  if (size > 0) std::memcpy(array.values.data(), data.data(), size);
  return array;
}

}  // namespace fieldcast
