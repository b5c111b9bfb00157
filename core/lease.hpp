#pragma once

#include <filesystem>
#include <string>
#include <thread>

namespace fieldcast {

/// An exclusive, expiring lock on a folder. It uses plain files, since flock may be local to one
/// node on NFS and Lustre. A dead holder's lease is free at once on the same machine. Elsewhere it
/// expires `term_seconds` after its last renewal; a thread renews it while this object lives.
class Lease {
 public:
  static constexpr int term_seconds = 60;

  /// Makes the folder if need be. Throws WorkError, naming the holder, if it is taken.
  explicit Lease(const std::filesystem::path& folder);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// Throws WorkError if the lease has lapsed and passed to another, as after a long suspension.
  void check() const;

  /// Who holds the lease on a folder; empty if nobody does. This writes nothing, and so judges a
  /// holder on another machine by this one's clock.
  [[nodiscard]] static std::string holder(const std::filesystem::path& folder);

 private:
  std::filesystem::path claim_;
  std::jthread renewal_;
};

}  // namespace fieldcast
