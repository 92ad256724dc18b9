#include "cli/serve/http.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <kiln/engine/error.hpp>

#include <numeric>
#include <optional>
#include <random>
#include <thread>

namespace kiln::cli::serve {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_body_bytes = 4 << 20;

std::string random_token() {
  std::random_device system{"/dev/urandom"};
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", system(), system(), system(), system());
}

Response refusal(int status, std::string_view reason) {
  return {status, "text/plain; charset=utf-8", fmt::format("{}\n", reason)};
}

/// A provider spares pixels a copy, and keeps the library from compressing, which takes longer than loopback does.
void send_body(Response answer, httplib::Response& response) {
  response.status = answer.status;
  const auto body = std::make_shared<const Response>(std::move(answer));
  const std::size_t size = body->text.size() + body->bytes.size();
  if (size == 0) return;
  response.set_content_provider(size, body->type, [body](std::size_t offset, std::size_t, httplib::DataSink& sink) {
    const std::span text = std::as_bytes(std::span{body->text});
    const std::span part = offset < text.size() ? text.subspan(offset) : body->bytes.subspan(offset - text.size());
    return sink.write(reinterpret_cast<const char*>(part.data()), part.size());
  });
}

}  // namespace

class HttpServer::State {
public:
  State(int port, Handler handler) : handler_(std::move(handler)) {
    configure();
    port_ = port == 0 ? server_.bind_to_any_port(loopback) : server_.bind_to_port(loopback, port) ? port : -1;
    if (port_ < 0) {
      throw Error(fmt::format("cannot listen on port {}: {}; without --port kiln takes a free one", port,
                              std::strerror(errno)));
    }
    listener_ = std::jthread{[this] { server_.listen_after_bind(); }};
    // Until then it could not be stopped.
    while (!server_.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }

  ~State() { server_.stop(); }

  std::string address() const { return fmt::format("http://{}:{}{}", loopback, port_, prefix_); }

private:
  void configure() {
    // Each open connection holds a thread, and a browser opens six.
    server_.new_task_queue = [] { return new httplib::ThreadPool{24}; };
    // The default, SO_REUSEPORT, would let another program listen on the same port and be sent the token.
    server_.set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_.set_tcp_nodelay(true);
    server_.set_payload_max_length(most_body_bytes);
    server_.set_keep_alive_max_count(10'000);
    // On a busy machine a browser can take seconds from connecting to asking, and it does not try again.
    constexpr time_t patience_seconds = 60;
    server_.set_keep_alive_timeout(patience_seconds);
    server_.set_read_timeout(patience_seconds);
    server_.set_write_timeout(patience_seconds);
    server_.set_default_headers({
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    });

    server_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      // Every answer is whole. The library would pass a range on to the provider without checking it.
      const_cast<httplib::Request&>(request).ranges.clear();
      auto refused = objection_to(request);
      if (!refused) return httplib::Server::HandlerResponse::Unhandled;
      response.set_header("Connection", "close");  // its body has not been read
      send_body(std::move(*refused), response);
      return httplib::Server::HandlerResponse::Handled;
    });
    const auto answer = [this](const httplib::Request& request, httplib::Response& response) {
      if (request.path.size() < prefix_.size()) return response.set_redirect(prefix_);
      const auto name = std::string_view{request.path}.substr(prefix_.size());
      send_body(handler_({request.method == "POST", name, request.body}), response);
    };
    server_.Get(".*", answer).Post(".*", answer);
  }

  std::optional<Response> objection_to(const httplib::Request& request) const {
    const std::string host = request.get_header_value("Host");
    if (!is_own_host(host)) return refusal(403, "The Host header does not name this server.");
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
      return refusal(403, "The request comes from another site.");
    }
    if (!has_token(request.path)) return refusal(403, "Open the whole address that `kiln serve` printed.");
    if (request.method != "GET" && request.method != "POST") return refusal(405, "Only GET and POST are served.");
    // The library's limit holds only for a body of that kind.
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
        (request.method == "POST" && !request.has_header("Content-Length"))) {
      return refusal(411, "A body must state its length, and not be compressed.");
    }
    return std::nullopt;
  }

  /// Any other name could be a site's own, which it has pointed at this machine.
  bool is_own_host(const std::string& host) const {
    const std::string port = port_ == 80 ? "" : fmt::format(":{}", port_);
    return host == loopback + port || host == "localhost" + port;
  }

  /// It takes as long however much of a guess is right.
  bool has_token(std::string path) const {
    path += '/';
    return path.size() >= prefix_.size() &&
           std::inner_product(prefix_.begin(), prefix_.end(), path.begin(), 0, std::bit_or{}, std::bit_xor{}) == 0;
  }

  Handler handler_;
  std::string prefix_ = fmt::format("/{}/", random_token());
  int port_ = 0;
  httplib::Server server_;
  std::jthread listener_;
};

HttpServer::HttpServer(int port, Handler handler) : state_(std::make_unique<State>(port, std::move(handler))) {}

HttpServer::~HttpServer() = default;

std::string HttpServer::address() const { return state_->address(); }

}  // namespace kiln::cli::serve
