// The exceptions that the library throws. Every check runs in release builds too.
#pragma once

#include <cstdint>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace hgnn {

/// The base of everything that hgnn throws.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A call that cannot be right: mismatched shapes, an id out of range, an unknown name.
class ArgumentError : public Error {
public:
    using Error::Error;
};

/// A file whose content is wrong. The message names the file and, where it has lines, the line.
class DataError : public Error {
public:
    using Error::Error;
};

/// A file that cannot be opened, read or written.
class FileError : public Error {
public:
    using Error::Error;
};

/// Work that would pass a stated limit: a memory budget or the range of an integer type.
class LimitError : public Error {
public:
    using Error::Error;
};

/// A computation that left the finite numbers, such as training that diverged.
class NumericError : public Error {
public:
    using Error::Error;
};

/// A progress callback asked to stop.
class Cancelled : public Error {
public:
    using Error::Error;
};

namespace detail {

template <class... Parts>
[[gnu::noinline]] std::string write_parts(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
}

}  // namespace detail

/// Small tools for programs that are built on hgnn: messages, text, files and digests. They have a
/// namespace of their own because their names are common ones.
namespace tools {

/// The parts written one after another, whatever the program's locale. Literals decay to pointers,
/// so that messages of one form share their code.
template <class... Parts>
std::string concat(const Parts&... parts) {
    return detail::write_parts<std::decay_t<const Parts&>...>(parts...);
}

/// Throws an Exception whose message is the parts.
template <class Exception = ArgumentError, class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... message) {
    throw Exception(concat(message...));
}

/// Fails unless the condition holds.
template <class Exception = ArgumentError, class... Parts>
void require(bool condition, const Parts&... message) {
    if (!condition) [[unlikely]] {
        fail<Exception>(message...);
    }
}

/// Fails unless least <= value <= most.
inline void require_between(std::int64_t value, std::int64_t least, std::int64_t most,
                            const char* what) {
    require(value >= least && value <= most, what, " must be from ", least, " to ", most, ", got ",
            value);
}

/// "a, b, c", for messages that list the valid choices.
template <class Names>
std::string join(const Names& names, const char* separator = ", ") {
    std::string text;
    const char* between = "";
    for (const auto& name : names) {
        text.append(between).append(name);
        between = separator;
    }
    return text;
}

}  // namespace tools

namespace detail {
using namespace tools;
}  // namespace detail
}  // namespace hgnn
