#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace fieldcast {

/// Vector loops run over whole groups of this many doubles, whatever the processor.
inline constexpr std::size_t lane_group = 8;

[[nodiscard]] constexpr std::size_t padded(std::size_t count) {
  return (count + lane_group - 1) / lane_group * lane_group;
}

/// Aligns each array to a whole group. The allocators of xsimd and Eigen align only for the target
/// processor, and an FMU holds builds for two.
template <typename T>
struct LaneAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{lane_group * sizeof(double)};

  LaneAllocator() = default;
  template <typename Other>
  explicit LaneAllocator(const LaneAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* values, std::size_t /*count*/) { operator delete(values, alignment); }
  bool operator==(const LaneAllocator&) const = default;
};

using AlignedVector = std::vector<double, LaneAllocator<double>>;

/// Rows of equal length, each aligned and padded with zeros for vector loops.
class Rows {
 public:
  Rows() = default;
  Rows(std::size_t count, std::size_t length)
      : count_(count), length_(length), values_(count * padded(length)) {}

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t length() const { return length_; }
  [[nodiscard]] std::size_t stride() const { return padded(length_); }
  double* operator[](std::size_t row) { return values_.data() + row * stride(); }
  const double* operator[](std::size_t row) const { return values_.data() + row * stride(); }

 private:
  std::size_t count_ = 0;
  std::size_t length_ = 0;
  AlignedVector values_;
};

/// The dot product of two aligned, padded rows.
[[nodiscard]] double dot(const double* a, const double* b, std::size_t length);

}  // namespace fieldcast
