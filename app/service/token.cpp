#include "app/service/token.hpp"

#include <openssl/rand.h>

#include <array>

#include "core/digest.hpp"
#include "core/error.hpp"

namespace fieldcast::service {

std::string new_token() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw WorkError("no token can be made. Set FIELDCAST_TOKEN.");
  return digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace fieldcast::service
