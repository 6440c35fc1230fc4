// Linear and integer programs as MPS (free or fixed) and as CPLEX's LP format.
//
//     const auto [program, notes] = read_program_file("plan.mps");
//     write_program_file("plan.lp", program);
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

enum class ProgramFormat : std::uint8_t { mps, lp };

struct ProgramFile {
    Program program;
    std::vector<std::string> notes;  ///< on what was left out, added up or may be a mistake
};

/// Whether the name ends in .mps or .lp, which .gz may follow.
bool is_program_file(const std::filesystem::path& file);

/// Throws DataError with `name` and the line for what is malformed, ambiguous or not linear. Where
/// a lower bound lies above the upper one, that becomes a row, and the program is infeasible.
ProgramFile parse_program(std::string text, ProgramFormat format,
                          const std::string& name = "program");

/// parse_program() gives the same program back: its order, its names and each bit of its numbers.
std::string program_text(const Program& program, ProgramFormat format);

/// Reads FILE.mps or FILE.lp, which may be compressed as .gz.
ProgramFile read_program_file(const std::filesystem::path& file);

/// As MPS or LP, by the name. The file holds either its old content or all of the new.
void write_program_file(const std::filesystem::path& file, const Program& program);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/formats/program_file-inl.hpp"
#endif
