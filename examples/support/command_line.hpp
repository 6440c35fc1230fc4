// How this project's programs answer --help and bad options.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

namespace examples {

inline constexpr int bad_input = 2;

/// Parses the arguments. Where the program should stop, prints why and returns its exit code.
inline std::optional<int> parse(CLI::App& app, int argc, char** argv) {
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_input;
    }
    return std::nullopt;
}

}  // namespace examples
