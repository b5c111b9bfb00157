#include "surrogate/hull.hpp"

#include <libqhull_r/libqhull_r.h>

#include <cstdio>
#include <memory>
#include <string>

namespace fieldcast {

std::vector<std::vector<double>> hull_normals(std::vector<double> points, std::size_t dimensions) {
  // Qhull insists on a stream for its warnings.
  const std::unique_ptr<FILE, int (*)(FILE*)> warnings(std::fopen("/dev/null", "w"), std::fclose);
  const auto qh = std::make_unique<qhT>();
  qh_zero(qh.get(), warnings.get());
  std::string command = "qhull QJ";  // Joggling copes with flat and gridded data.
  std::vector<std::vector<double>> normals;
  if (qh_new_qhull(qh.get(), static_cast<int>(dimensions),
                   static_cast<int>(points.size() / dimensions), points.data(), 0, command.data(),
                   nullptr, warnings.get()) == 0)
    for (const auto* facet = qh->facet_list; facet->next != nullptr; facet = facet->next)
      normals.emplace_back(facet->normal, facet->normal + dimensions);
  qh_freeqhull(qh.get(), 0);
  int blocks_left = 0, bytes_left = 0;
  qh_memfreeshort(qh.get(), &blocks_left, &bytes_left);
  return normals;
}

}  // namespace fieldcast
