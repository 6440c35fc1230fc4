// Steps that the commands on programs share.
#pragma once

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/formats/program_file.hpp"
#include "support/json_output.hpp"

namespace solve {

using examples::Json;

/// `text` follows the file's name. Written in one piece, since several threads may call it.
inline void note(const std::filesystem::path& file, const std::string& text) {
    std::cerr << "note: " + hgnn::tools::printable(file.string() + text) + '\n';
}

/// Reads a program, and passes on the reader's notes. Several threads may call it.
inline hgnn::Program read(const std::filesystem::path& file) {
    constexpr std::size_t most_notes = 5;
    auto [program, notes] = hgnn::read_program_file(file);
    if (notes.size() > most_notes) {
        notes[most_notes] = hgnn::tools::concat("and ", notes.size() - most_notes, " more");
        notes.resize(most_notes + 1);
    }
    for (const std::string& text : notes) {
        note(file, ": " + text);
    }
    return std::move(program);
}

inline bool has_binaries(const hgnn::Program& program) {
    return std::ranges::any_of(std::views::iota(hgnn::Index{0}, program.variables()),
                               [&](hgnn::Index i) { return program.is_binary(i); });
}

/// Fails now, and not after the solve, if --out should not be written.
inline void require_csv_place(const std::filesystem::path& file) {
    if (file.empty() || std::filesystem::is_other(file)) {
        return;
    }
    hgnn::tools::require<hgnn::FileError>(!hgnn::is_program_file(file), "will not write CSV to ",
                                          file.string(), ", which is named like a program");
    hgnn::tools::require_writable(file);
}

inline void write_values(const std::filesystem::path& file, const char* header,
                         const std::vector<std::string>& names, const hgnn::Vector& values) {
    hgnn::tools::write_file(file, [&](std::ostream& out) {
        out << header << '\n';
        for (hgnn::Index n = 0; n < values.size(); ++n) {
            out << hgnn::tools::csv_cell(names[n]) << ',' << hgnn::tools::shortest(values[n] + 0.0)
                << '\n';
        }
    });
}

/// With --json the object itself, and otherwise a line for each member that has a value.
inline void print_result(bool json, const Json& result) {
    if (json) {
        examples::print(result);
        return;
    }
    for (const auto& [key, value] : result.items()) {
        if (value.is_number_float()) {
            std::cout << key << ": " << std::setprecision(9) << value.get<double>() << '\n';
        } else if (!value.is_null()) {
            std::cout << key << ": "
                      << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
        }
    }
}

}  // namespace solve
