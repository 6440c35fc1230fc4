// hgnn serve: a LiveService over HTTP.
#include "cli/serving.hpp"

#ifdef HGNN_WITH_HTTP

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "cli/serve/connections.hpp"
#include "cli/serve/metrics.hpp"
#include "cli/serve/openapi.hpp"
#include "hgnn/core/parallel.hpp"
#include "hgnn/live/requests.hpp"
#include "support/download.hpp"

namespace cli {
namespace {

using hgnn::tools::concat;
using hgnn::tools::require;
using httplib::Request;
using httplib::Response;

bool is_loopback(const std::string& host) {
    std::array<unsigned char, 4> address{};
    return host == "localhost" || host == "::1" || host == "[::1]" ||
           (inet_pton(AF_INET, host.c_str(), address.data()) == 1 && address[0] == 127);
}

/// Its time does not tell how much of `given` is right.
bool is_secret(const std::string& given, const std::string& secret) {
    std::size_t difference = given.size() ^ secret.size();
    for (std::size_t n = 0; n < given.size(); ++n) {
        difference |= static_cast<unsigned char>(given[n] ^ secret[n % secret.size()]);
    }
    return difference == 0;
}

/// The signals that have come, in their order.
class Signals {
public:
    Signals() {
        require<hgnn::FileError>(pipe(ends().data()) == 0, "cannot make a pipe");
        for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
            static_cast<void>(std::signal(number, send));
        }
    }

    static void send(int number) {
        const int before = errno;
        [[maybe_unused]] const auto written = write(ends()[1], &number, sizeof number);
        errno = before;
    }

    static int next() {
        int number = 0;
        while (read(ends()[0], &number, sizeof number) < 0 && errno == EINTR) {
        }
        return number;
    }

private:
    static std::array<int, 2>& ends() {
        static std::array<int, 2> both{};
        return both;
    }
};

class Server {
public:
    Server(const Arguments& arguments, std::string token, hgnn::LiveService& live)
        : arguments_(arguments), token_(std::move(token)), live_(live) {
        for (const std::string what : {"predict", "recommend", "explain"}) {
            post('/' + what, [this, what](const Request&, const std::string& body) {
                const hgnn::ScopedThreads alone(1);  // the requests are what runs in parallel
                return hgnn::answer_request(live_, what, body);
            });
        }
        post("/rows", [this](const Request& request, const std::string& body) {
            if (arguments_.journal.empty()) {
                throw Refusal(403,
                              "the service is read-only; start it with --journal to take rows");
            }
            const hgnn::ScopedThreads all(threads_);
            return hgnn::answer_request(live_, "rows", body,
                                        request.get_header_value("Idempotency-Key"));
        });
        post("/reload", [this](const Request&, const std::string&) {
            reload();
            return healthy;
        });
        get("/health", json, [](const Request&, const std::string&) { return healthy; });
        get("/openapi.json", json, [](const Request&, const std::string&) { return openapi; });
        get("/metrics", "text/plain; version=0.0.4",
            [this](const Request&, const std::string&) { return metrics_.text(live_.counts()); });
        set_limits();
    }

    /// Returns after SIGTERM or SIGINT, when the requests that have begun are answered.
    void run() {
        const Signals signals;
        const std::string& host = arguments_.host;
        const int port = arguments_.port == 0
                             ? http_.bind_to_any_port(host)
                             : (http_.bind_to_port(host, arguments_.port) ? arguments_.port : -1);
        require<hgnn::FileError>(port > 0, "cannot listen on port ", arguments_.port, " of ", host,
                                 "; it is in use, or the address is not this machine's");
        std::atomic<bool> ended = false;
        std::thread listener([&] {
            http_.listen_after_bind();
            ended = true;
            Signals::send(0);
        });
        while (!http_.is_running() && !ended) {
            std::this_thread::yield();
        }
        const std::string url =
            concat("http://", host.find(':') != host.npos ? '[' + host + ']' : host, ':', port);
        std::cout << (arguments_.json ? Json{{"url", url}}.dump() : "listening on " + url) << '\n'
                  << std::flush;
        int signal = Signals::next();
        for (; signal == SIGHUP; signal = Signals::next()) {
            try {
                reload();
            } catch (const std::exception& error) {
                std::cerr << "hgnn: " << printable(error.what()) << '\n';
            }
        }
        http_.stop();
        listener.join();
        require<hgnn::FileError>(signal != 0, "the system has stopped giving connections");
    }

private:
    using Handler = std::function<std::string(const Request&, const std::string& body)>;

    struct Refusal : hgnn::Error {
        Refusal(int own, const std::string& cause) : Error(cause), status(own) {}
        int status;
    };

    static constexpr const char* json = "application/json";
    static constexpr const char* healthy = R"({"status":"ok"})";

    static void refuse(Response& response, int status, const std::string& cause) {
        response.status = status;
        response.set_content(
            Json{{"error", cause}}.dump(-1, ' ', false, Json::error_handler_t::replace), json);
        if (status == 401) {
            response.set_header("WWW-Authenticate", "Bearer");
        } else if (status == 413 || status == 503) {
            response.set_header("Connection", "close");
        }
    }

    void reload() {
        try {
            const hgnn::ScopedThreads all(threads_);
            live_.replace_run(hgnn::Service(arguments_.run));
        } catch (const hgnn::Error& error) {
            throw Refusal(409, concat("the old run goes on: ", error.what()));
        }
        std::cerr << printable("serving the run that is now in " + arguments_.run) + '\n';
    }

    void admit(const Request& request) const {
        if (Connections::is_surplus()) {
            throw Refusal(503, concat("there are ", arguments_.connections,
                                      " connections already; see --connections"));
        }
        if (request.path == "/health") {
            return;
        }
        if (!token_.empty() &&
            !is_secret(request.get_header_value("Authorization"), "Bearer " + token_)) {
            throw Refusal(401, "the request needs the header 'Authorization: Bearer TOKEN'");
        }
        // A page in a browser on this machine can send requests too, also under a name of its own
        // that leads here.
        const std::string host = request.get_header_value("Host");
        const std::string name = host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
        if (token_.empty() &&
            (request.has_header("Origin") || (!name.empty() && !is_loopback(name)))) {
            throw Refusal(403,
                          "without a token, the service answers no web page, and only under a name "
                          "of loopback");
        }
    }

    void answer(const Request& request, const std::string& body, const Handler& handler,
                const char* type, Metrics::OfPath& counts, Response& response) const {
        const auto start = std::chrono::steady_clock::now();
        try {
            admit(request);
            response.set_content(handler(request, body), type);
            response.status = 200;
        } catch (const Refusal& refusal) {
            refuse(response, refusal.status, refusal.what());
        } catch (const hgnn::FileError& error) {
            refuse(response, 507, error.what());
        } catch (const hgnn::Error& error) {
            refuse(response, 400, error.what());
        } catch (const std::exception& error) {
            refuse(response, 500, error.what());
        }
        counts.count(
            response.status,
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

    void get(const std::string& path, const char* type, const Handler& handler) {
        methods_[path] = "GET";
        http_.Get(path, [=, this, &counts = metrics_.add(path)](const Request& request,
                                                                Response& response) {
            answer(request, "", handler, type, counts, response);
        });
    }

    /// The body is JSON whatever type it claims, since curl calls it a form. It is read before any
    /// refusal, or it would be taken for the next request.
    void post(const std::string& path, const Handler& handler) {
        methods_[path] = "POST";
        http_.Post(path, [=, this, &counts = metrics_.add(path)](
                             const Request& request, Response& response,
                             const httplib::ContentReader& reader) {
            std::string body;
            bool fits = true;
            const auto take = [&](const char* bytes, std::size_t size) {
                fits = fits && body.size() + size <= arguments_.largest_request;
                body.append(bytes, fits ? size : 0);
                return fits;
            };
            const bool form = request.is_multipart_form_data();
            const bool empty =
                !request.has_header("Content-Length") && !request.has_header("Transfer-Encoding");
            const bool whole =
                empty || (form ? reader([](const auto&) { return true; }, take) : reader(take));
            if (whole && !form) {
                answer(request, body, handler, json, counts, response);
                return;
            }
            fits = fits && response.status != 413;
            refuse(response, fits ? 400 : 413,
                   fits ? "the body must be one whole JSON object" : too_large());
            counts.count(response.status, 0);
        });
    }

    [[nodiscard]] std::string too_large() const {
        return concat("a request may have ", arguments_.largest_request,
                      " bytes; see --largest-request");
    }

    void set_limits() {
        http_.new_task_queue = [this] {
            return new Connections(arguments_.connections, metrics_.connections);
        };
        http_.set_payload_max_length(arguments_.largest_request);
        http_.set_keep_alive_max_count(std::numeric_limits<int>::max());
        http_.set_tcp_nodelay(true);
        // The library's own options would let two services share a port.
        http_.set_socket_options([](auto socket) {
            const int yes = 1;
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
        });
        http_.set_error_handler([this](const Request& request, Response& response) {
            if (!response.body.empty()) {
                return;
            }
            if (const auto method = methods_.find(request.path);
                method != methods_.end() && method->second != request.method) {
                response.set_header("Allow", method->second);
                refuse(response, 405, concat(request.path, " takes ", method->second));
            } else if (response.status == 404) {
                refuse(response, 404, "there is no such path; /openapi.json lists them");
            } else {
                refuse(response, response.status,
                       response.status == 413 ? too_large()
                                              : "the request is not HTTP that the service takes");
            }
        });
    }

    const Arguments& arguments_;
    std::string token_;
    hgnn::LiveService& live_;
    int threads_ = hgnn::thread_count();
    Metrics metrics_;
    std::map<std::string, std::string> methods_;  // by path
    httplib::Server http_;
};

}  // namespace

void serve(const Arguments& arguments) {
    const std::string token = examples::environment("HGNN_TOKEN");
    require(!token.empty() || is_loopback(arguments.host), arguments.host,
            " is no address of loopback, so others could reach it; put a token in HGNN_TOKEN");
    hgnn::LiveOptions options{service_options(arguments), arguments.journal};
    options.service.appendable = true;
    hgnn::LiveService live(arguments.run, arguments.dataset, options);
    describe(arguments, live.now()->data());
    print_notes(arguments, live.now()->notes());
    print_notes(arguments, live.notes());
    Server(arguments, token, live).run();
}

}  // namespace cli

#else

void cli::serve(const Arguments& /*arguments*/) {
    hgnn::tools::fail(
        "this hgnn was built without cpp-httplib. In hgnn's sources, run cmake/install_extras.sh, "
        "then configure and build again");
}

#endif
