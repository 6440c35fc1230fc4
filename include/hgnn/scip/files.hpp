// MPS and LP files, through SCIP's own readers and writers.
#pragma once

#include <algorithm>
#include <filesystem>
#include <random>
#include <sstream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/program_text.hpp"
#include "hgnn/scip/load.hpp"

namespace hgnn::detail {

inline bool is_compressed(const std::filesystem::path& file) {
    return same_letters(file.extension().string(), ".gz");
}

/// "mps" or "lp" by the file's name, which may go on with ".gz"; else empty.
inline std::string program_format(const std::filesystem::path& file) {
    const std::string ending = (is_compressed(file) ? file.stem() : file).extension().string();
    if (same_letters(ending, ".mps")) {
        return "mps";
    }
    return same_letters(ending, ".lp") ? "lp" : "";
}

inline std::string required_format(const std::filesystem::path& file) {
    std::string format = program_format(file);
    require<FileError>(!format.empty(), file.string(),
                       ": the name of a program's file must end in .mps or .lp");
    return format;
}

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

/// A new name in the temporary folder, whose file is removed at the end of the scope.
struct Draft {
    Draft() = default;
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        std::error_code ignored;
        std::filesystem::remove(path, ignored);
    }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / concat("hgnn-", std::random_device()(), ".tmp");
};

/// By default SCIP drops entries below 1e-9.
inline ScipHandle make_scip_for_files() {
    ScipHandle scip = make_scip();
    check(SCIPsetRealParam(scip.get(), "numerics/epsilon", SCIP_MINEPSILON));
    return scip;
}

/// Sends SCIP's warnings and messages to `text`, which must outlive it.
inline void record_messages(SCIP* scip, std::string& text) {
    const auto keep = [](SCIP_MESSAGEHDLR* handler, FILE* /*file*/, const char* message) noexcept {
        if (SCIP_MESSAGEHDLRDATA* data = SCIPmessagehdlrGetData(handler)) {
            *reinterpret_cast<std::string*>(data) += message;
        }
    };
    SCIP_MESSAGEHDLR* handler = nullptr;
    check(SCIPmessagehdlrCreate(&handler, FALSE, nullptr, FALSE, keep, keep, keep, nullptr,
                                reinterpret_cast<SCIP_MESSAGEHDLRDATA*>(&text)));
    const SCIP_RETCODE code = SCIPsetMessagehdlr(scip, handler);
    check(SCIPmessagehdlrRelease(&handler));
    check(code);
}

/// SCIP's original problem, with the variables in the order in which the file names them.
inline Program unload_program(SCIP* scip) {
    const auto widen = [&](double bound) {
        return SCIPisInfinity(scip, std::abs(bound)) != FALSE ? bound * infinity : bound;
    };
    std::vector variables(SCIPgetOrigVars(scip), SCIPgetOrigVars(scip) + SCIPgetNOrigVars(scip));
    std::ranges::sort(variables, {}, [](SCIP_VAR* variable) { return SCIPvarGetIndex(variable); });
    const Index columns = std::ssize(variables);
    const Index rows = SCIPgetNOrigConss(scip);
    require(columns > 0, "the file has no variable");
    ProgramTerms terms{.sense = SCIPgetObjsense(scip) == SCIP_OBJSENSE_MINIMIZE ? Sense::minimize
                                                                                : Sense::maximize,
                       .objective = Vector(columns),
                       .constant = SCIPgetOrigObjoffset(scip),
                       .row_lower = Vector(rows),
                       .row_upper = Vector(rows),
                       .lower = Vector(columns),
                       .upper = Vector(columns)};
    std::unordered_map<SCIP_VAR*, Vertex> column_of;
    for (Vertex i = 0; SCIP_VAR * variable : variables) {
        terms.objective[i] = SCIPvarGetObj(variable);
        terms.lower[i] = widen(SCIPvarGetLbOriginal(variable));
        terms.upper[i] = widen(SCIPvarGetUbOriginal(variable));
        terms.integer.push_back(SCIPvarGetType(variable) != SCIP_VARTYPE_CONTINUOUS);
        terms.variable_names.emplace_back(SCIPvarGetName(variable));
        column_of[variable] = i++;
    }
    std::vector<Coefficients::Entry> entries;
    for (Vertex j = 0; j < rows; ++j) {
        SCIP_CONS* row = SCIPgetOrigConss(scip)[j];
        const std::string_view kind = SCIPconshdlrGetName(SCIPconsGetHdlr(row));
        require(kind == "linear", "'", SCIPconsGetName(row), "' is ",
                kind == "bounddisjunction" ? "a semi-continuous or semi-integer variable"
                                           : concat("a constraint of the kind '", kind, "'"),
                ", and hgnn takes only linear constraints and objectives");
        terms.row_lower[j] = widen(SCIPgetLhsLinear(scip, row));
        terms.row_upper[j] = widen(SCIPgetRhsLinear(scip, row));
        terms.row_names.emplace_back(SCIPconsGetName(row));
        for (int n = 0; n < SCIPgetNVarsLinear(scip, row); ++n) {
            entries.push_back({j, column_of.at(SCIPgetVarsLinear(scip, row)[n]),
                               SCIPgetValsLinear(scip, row)[n]});
        }
    }
    return {Coefficients(rows, columns, entries), std::move(terms)};
}

inline std::string program_text(const Program& program, const std::string& format) {
    const ScipHandle scip = make_scip_for_files();
    load_program(scip.get(), program);
    const Draft draft;
    const ScipErrors errors;
    const SCIP_RETCODE code =
        SCIPwriteOrigProblem(scip.get(), draft.path.c_str(), format.c_str(), FALSE);
    require<FileError>(code == SCIP_OKAY, "SCIP cannot write the program: ", errors.cause(code));
    return read_file(draft.path);
}

}  // namespace hgnn::detail

namespace hgnn::scip {

/// Whether the name ends in .mps or .lp, which .gz may follow.
inline bool is_program_file(const std::filesystem::path& file) {
    return !detail::program_format(file).empty();
}

/// What write_program writes to a file named .mps.
inline std::string mps_text(const Program& program) { return detail::program_text(program, "mps"); }

struct ProgramFile {
    Program program;
    std::vector<std::string> notes;  ///< SCIP's warnings, such as lines that it ignored
};

/// Reads FILE.mps (free or fixed) or FILE.lp (CPLEX's format), which may be compressed as .gz.
inline ProgramFile read_program(const std::filesystem::path& file) {
    const std::string format = detail::required_format(file);
    detail::ProgramText text(detail::read_unpacked(file), format, file.string());
    const detail::Draft draft;
    detail::write_bytes(draft.path, text.text);
    std::string messages;
    const detail::ScipHandle scip = detail::make_scip_for_files();
    detail::record_messages(scip.get(), messages);
    const detail::ScipErrors errors;
    const SCIP_RETCODE code = SCIPreadProb(scip.get(), draft.path.c_str(), format.c_str());
    std::vector<std::string> notes;
    std::istringstream lines(messages);
    for (std::string line; std::getline(lines, line);) {
        if (!detail::trim(line).empty() && !line.starts_with("original problem has")) {
            notes.emplace_back(detail::trim(line));
        }
    }
    if (code != SCIP_OKAY) {
        detail::fail<DataError>(file.string(), ": ", errors.cause(code),
                                notes.empty() ? "" : " (" + notes.back() + ")");
    }
    notes.insert(notes.begin(), text.notes.begin(), text.notes.end());
    if (text.maximize) {
        detail::check(SCIPsetObjsense(scip.get(), SCIP_OBJSENSE_MAXIMIZE));
    }
    try {
        Program program = detail::unload_program(scip.get());
        const double tiny =
            detail::sum_rows(program.matrix(), program.terms().objective, [](double entry, double) {
                return std::abs(entry) <= SCIP_DEFAULT_EPSILON && entry != 0 ? 1.0 : 0.0;
            }).sum();
        if (tiny > 0) {
            notes.push_back(
                detail::concat("entries of at most 1e-9: ", tiny,
                               ". PDHG and MWU keep them, and SCIP solves without them"));
        }
        return {std::move(program), std::move(notes)};
    } catch (const ArgumentError& error) {
        detail::fail<DataError>(file.string(), ": ", error.what());
    }
}

/// As MPS or LP, by the name. The file holds either its old content or all of the new.
inline void write_program(const std::filesystem::path& file, const Program& program) {
    detail::require<FileError>(!detail::is_compressed(file), "cannot write ", file.string(),
                               ": programs are not compressed on writing");
    detail::write_bytes(file, detail::program_text(program, detail::required_format(file)));
}

}  // namespace hgnn::scip
