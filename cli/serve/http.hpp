#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kiln::cli::serve {

struct Request {
  bool is_post = false;
  /// The path after the token and its slash.
  std::string_view name;
  std::string_view body;
};

struct Response {
  int status = 200;
  std::string type;
  /// The body is `text` and then `bytes`, which `owner` keeps alive until they are sent.
  std::string text;
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

/// Serves on the loopback interface, from threads of its own, for as long as it lives.
/// The handler sees only requests that carry the token, name this host and come from no other site.
class HttpServer {
public:
  using Handler = std::function<Response(const Request&)>;

  /// Port 0 takes any that is free. Throws Error if the port cannot be had.
  HttpServer(int port, Handler handler);
  /// Waits until every connection has been closed or has timed out.
  ~HttpServer();

  /// With the token.
  std::string address() const;

private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::cli::serve
