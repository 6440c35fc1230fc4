// The exceptions that the library throws. Every check runs in release builds too.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <locale>
#include <memory>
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

/// Refers to a part of a message. With its type erased, thousands of messages share their code.
class Part {
public:
    Part(const char* text) : value_(text), write_(&write_text) {}

    template <class T>
        requires(!std::is_array_v<T>)
    Part(const T& value) : write_(&write<T>) {
        if constexpr (std::is_function_v<T>) {  // such as std::fixed
            value_ = reinterpret_cast<const void*>(&value);
        } else {
            value_ = static_cast<const void*>(std::addressof(value));
        }
    }

    void write_to(std::ostream& out) const { write_(out, value_); }

private:
    static void write_text(std::ostream& out, const void* text) {
        out << static_cast<const char*>(text);
    }

    template <class T>
    static void write(std::ostream& out, const void* value) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a function cannot be const.
        out << *reinterpret_cast<const T*>(const_cast<void*>(value));
    }

    const void* value_ = nullptr;
    void (*write_)(std::ostream&, const void*);
};

[[gnu::noinline]] inline std::string write_parts(std::initializer_list<Part> parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    for (const Part& part : parts) {
        part.write_to(text);
    }
    return text.str();
}

template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void raise(std::initializer_list<Part> message) {
    throw Exception(write_parts(message));
}

}  // namespace detail

/// Small tools for programs that are built on hgnn: messages, text, files and digests. They have a
/// namespace of their own because their names are common ones.
namespace tools {

/// The parts written one after another, whatever the program's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
    return detail::write_parts({parts...});
}

/// Throws an Exception whose message is the parts.
template <class Exception = ArgumentError, class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... message) {
    detail::raise<Exception>({message...});
}

/// Fails unless the condition holds.
template <class Exception = ArgumentError, class... Parts>
void require(bool condition, const Parts&... message) {
    if (!condition) [[unlikely]] {
        detail::raise<Exception>({message...});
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
