// The address of a database server, which stands wherever the name of a file may.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace hgnn {
namespace detail {

inline bool is_postgres(std::string_view name) {
    return name.starts_with("postgresql://") || name.starts_with("postgres://");
}

/// Gives the address that was last known by this name, after it has noted `whole` if that is not
/// empty.
inline std::string address_known_as(const std::string& name, const std::string& whole = "") {
    static std::mutex lock;
    static std::map<std::string, std::string> known;
    const std::scoped_lock held(lock);
    if (!whole.empty()) {
        known[name] = whole;
    }
    return known.contains(name) ? known.at(name) : name;
}

}  // namespace detail

namespace tools {

/// The name for a source of data that runs, drafts and messages may hold: an address loses its
/// passwords. This process remembers them for that name. Any other text stays as it is.
inline std::string without_password(const std::string& source) {
    if (!detail::is_postgres(source)) {
        return source;
    }
    std::string name = source;
    for (const std::string_view key : {"password=", "sslpassword="}) {
        for (const char* mark : {"&", "?"}) {
            for (std::size_t at = 0;
                 (at = name.find(mark + std::string(key))) != std::string::npos;) {
                const std::size_t next = name.find('&', at + 1);
                next != std::string::npos ? name.erase(at + 1, next - at) : name.erase(at);
            }
        }
    }
    // The last @ counts, so that a password with an unescaped one is hidden too.
    const std::size_t user = name.find("//") + 2;
    if (const std::size_t host = name.rfind('@'), colon = name.find(':', user);
        host != std::string::npos && colon < host) {
        name.erase(colon, host - colon);
    }
    detail::address_known_as(name, name != source ? source : "");
    return name;
}

}  // namespace tools
}  // namespace hgnn
