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

/// Where an address's parameters start, or its end. A password may hold a stray ?, but hardly
/// ?name=.
inline std::size_t query_start(std::string_view address) {
    for (std::size_t at = address.find('?'); at != address.npos; at = address.find('?', at + 1)) {
        const std::size_t end = address.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1);
        if (end != address.npos && end > at + 1 && address[end] == '=') {
            return at;
        }
    }
    return address.size();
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
    const std::size_t scheme = source.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+:");
    if (scheme == 0 || scheme == std::string::npos || source.compare(scheme - 1, 3, "://") != 0) {
        // libpq's other form, host=... password=..., names no source here, but a message would
        // quote it.
        const bool pairs =
            source.find("host=") != source.npos || source.find("dbname=") != source.npos;
        return source.substr(0, pairs ? source.find("password=") : source.npos);
    }
    // SQLAlchemy and JDBC name their drivers too.
    const bool postgres = source.substr(0, scheme).find("postgres") != std::string::npos;
    const std::string whole = postgres ? "postgresql:" + source.substr(scheme) : source;
    std::string name = whole;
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
    if (const std::size_t host = name.rfind('@', detail::query_start(name)),
        colon = name.find(':', user);
        host != std::string::npos && colon < host) {
        name.erase(colon, host - colon);
    }
    detail::address_known_as(name, name != whole ? whole : "");
    return name;
}

}  // namespace tools
}  // namespace hgnn
