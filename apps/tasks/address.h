// Addresses of cameras and brokers, which may hold passwords.
#pragma once

#include <string>
#include <string_view>

namespace sbcformer::tasks {

// SCHEME://USER:PASSWORD@HOST:PORT/REST, of which only the host is needed.
struct Address {
  // The password may hold any letter, since few people encode it.
  explicit Address(std::string_view text);

  // The scheme, host and port. Cameras take passwords in the path and the query too.
  [[nodiscard]] std::string shown() const;

  std::string scheme;  // In lower case.
  std::string user;
  std::string password;
  std::string host_and_port;
  std::string rest;
};

bool is_address(std::string_view text);

// Also an address that is mistyped.
bool may_hold_password(std::string_view text);

// With each word that holds an address cut down to what is shown of it.
std::string without_passwords(std::string_view text);

}  // namespace sbcformer::tasks
