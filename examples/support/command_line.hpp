// How this project's programs answer --help, bad options and errors.
#pragma once

#include <CLI/CLI.hpp>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <iostream>
#include <new>
#include <optional>
#include <string>

#include "hgnn/formats/text.hpp"

namespace examples {

inline constexpr int bad_input = 2;
inline constexpr int interrupted = 130;

inline CLI::Option* add_seed(CLI::App& app, std::uint64_t& seed) {
    return app.add_option("--seed", seed, "Fixes every random draw")
        ->check([](const std::string& text) {
            return text.starts_with('-') ? "must not be negative" : "";
        });
}

/// Parses the arguments. Where the program should stop, prints why and returns its exit code.
inline std::optional<int> parse(CLI::App& app, int argc, char** argv) {
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_input;
    }
    return std::nullopt;
}

/// What `command` returns, or else the code of its error, which is printed after
/// `reword`, if given.
template <std::invocable Command>
int exit_code_of(const Command& command,
                 const std::function<std::string(std::string)>& reword = {}) {
    const auto fail = [&](const char* message, int code) {
        std::cerr << "hgnn: " << hgnn::tools::printable(reword ? reword(message) : message) << '\n';
        return code;
    };
    try {
        const int code = command();
        return std::cout.flush() ? code : fail("cannot write to standard output", bad_input);
    } catch (const hgnn::Cancelled& error) {
        return fail(error.what(), interrupted);
    } catch (const hgnn::Error& error) {
        return fail(error.what(), bad_input);
    } catch (const std::bad_alloc&) {
        return fail(
            "out of memory. If the command takes `memory_budget`, a lower one makes it plan for "
            "less",
            1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
}

}  // namespace examples
