// Program files, for a program that links SCIP.
#pragma once

#include <filesystem>

#include "hgnn/formats/program_file.hpp"
#include "hgnn/scip/load.hpp"

namespace hgnn::scip {

inline ProgramFile read_program(const std::filesystem::path& file) {
    return read_program_file(file);
}

inline void write_program(const std::filesystem::path& file, const Program& program) {
    write_program_file(file, program);
}

}  // namespace hgnn::scip
