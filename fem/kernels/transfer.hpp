#pragma once

#include <vector>

#include "fem/kernels/lanes.hpp"

namespace fieldcast::kernels {

template <typename T>
Kokkos::View<T*> on_device(std::span<const T> values) {
  Kokkos::View<T*> view("constant", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// An array on the device with its image on the host. On a CPU the two are the same memory.
struct Mirrored {
  explicit Mirrored(std::size_t size = 0)
      : device("values", size), host(Kokkos::create_mirror_view(device)) {}
  void upload() const { Kokkos::deep_copy(device, host); }
  void download() const { Kokkos::deep_copy(host, device); }

  Kokkos::View<double*> device;
  decltype(Kokkos::create_mirror_view(device)) host;
};

using LaneFlags = Kokkos::Array<bool, lane_count>;

/// Copies the chosen lanes of one array to another. Each side is indexed through its list of nodes,
/// or contiguously if that is null.
struct Copy {
  const double* from;
  const int* from_nodes;
  double* to;
  const int* to_nodes;
  int points;
  LaneFlags lanes;

  KOKKOS_INLINE_FUNCTION void operator()(int k) const {
    const double* source = from + (from_nodes != nullptr ? from_nodes[k] : k) * points;
    double* target = to + (to_nodes != nullptr ? to_nodes[k] : k) * points;
    for (int lane = 0; lane < points; ++lane)
      if (lanes[lane]) target[lane] = source[lane];
  }
};

/// Carries the values at some nodes between the host, where each point has an array of its own, and
/// the device, where one array holds the points side by side. A null array is left out.
class Transfer {
 public:
  template <typename Value>
  using Arrays = std::array<Value*, lane_count>;

  Transfer(std::vector<int> nodes, int points)
      : nodes_(std::move(nodes)),
        device_nodes_(on_device<int>(nodes_)),
        buffer_(nodes_.size() * points + lane_count),
        points_(points) {}

  void upload(const Arrays<const double>& from, double* to) const {
    if (!has_work(from)) return;
    Kokkos::fence();  // The last upload may still be reading the buffer.
    double* values = buffer_.host.data();
    for (const int node : nodes_)
      for (int lane = 0; lane < points_; ++lane, ++values)
        if (from[lane] != nullptr) *values = from[lane][node];
    buffer_.upload();
    Kokkos::parallel_for("scatter", nodes_.size(),
                         Copy{buffer(), nullptr, to, device_nodes_.data(), points_, given(from)});
  }

  void download(const double* from, const Arrays<double>& to) const {
    if (!has_work(to)) return;
    if (from != buffer())
      Kokkos::parallel_for("gather", nodes_.size(),
                           Copy{from, device_nodes_.data(), buffer(), nullptr, points_, given(to)});
    Kokkos::fence();
    buffer_.download();
    const double* values = buffer_.host.data();
    for (const int node : nodes_)
      for (int lane = 0; lane < points_; ++lane, ++values)
        if (to[lane] != nullptr) to[lane][node] = *values;
  }

  /// A kernel that writes here spares download() a copy.
  [[nodiscard]] double* buffer() const { return buffer_.device.data(); }

 private:
  template <typename Value>
  static LaneFlags given(const Arrays<Value>& arrays) {
    LaneFlags flags{};
    for (int lane = 0; lane < lane_count; ++lane) flags[lane] = arrays[lane] != nullptr;
    return flags;
  }
  template <typename Value>
  [[nodiscard]] bool has_work(const Arrays<Value>& arrays) const {
    return !nodes_.empty() && arrays != Arrays<Value>{};
  }

  std::vector<int> nodes_;
  Kokkos::View<int*> device_nodes_;
  Mirrored buffer_;
  int points_;
};

}  // namespace fieldcast::kernels
