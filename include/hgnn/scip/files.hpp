// The functions of formats/program_file.hpp for a program that links SCIP, which unpacks .gz for
// it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hgnn/formats/program_file.hpp"
#include "hgnn/scip/load.hpp"

namespace hgnn::detail {

/// The bytes of a file, unpacked by SCIP if its name ends in .gz.
inline std::string read_unpacked(const std::filesystem::path& file) {
    std::string bytes = read_file(file);
    if (!is_compressed(file)) {
        return bytes;
    }
    SCIP_FILE* stream = SCIPfopen(file.c_str(), "r");
    require<FileError>(stream != nullptr, "cannot read ", file.string());
    std::vector<char> block(1U << 16U);
    bytes.clear();
    // Reading on after a short block would make zlib forget that the data was cut.
    for (std::size_t size = block.size(); size == block.size() && bytes.size() <= largest_file;) {
        size = SCIPfread(block.data(), 1, block.size(), stream);
        bytes.append(block.data(), size);
    }
    const bool ended = SCIPfeof(stream) != 0;
    require<DataError>(SCIPfclose(stream) == 0 && ended, file.string(),
                       ": the compressed data is damaged, cut short, or over 8 GiB");
    return bytes;
}

}  // namespace hgnn::detail

namespace hgnn::scip {

using hgnn::is_program_file;
using hgnn::ProgramFile;

/// What write_program writes to a file named .mps.
inline std::string mps_text(const Program& program) {
    return program_text(program, ProgramFormat::mps);
}

/// As read_program_file(), without the need for hgnn::zlib.
inline ProgramFile read_program(const std::filesystem::path& file) {
    const ProgramFormat format = detail::required_format(file);
    return parse_program(detail::read_unpacked(file), format, file.string());
}

inline void write_program(const std::filesystem::path& file, const Program& program) {
    write_program_file(file, program);
}

}  // namespace hgnn::scip
