// A folder of programs, the files that lie beside each, and work on all of them.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/formats/program_file.hpp"
#include "hgnn/tables/solution_files.hpp"
#include "support/progress_display.hpp"

namespace solve {

using Path = std::filesystem::path;

inline Path solutions_of(const Path& program) { return program.string() + ".solutions.csv"; }
inline Path biases_of(const Path& program) { return program.string() + ".biases.csv"; }
inline Path samples_of(const Path& program) { return program.string() + ".samples.safetensors"; }

/// Holds a digest of the program that the labels were made from.
inline Path source_of(const Path& labels) { return labels.string() + ".source"; }

inline std::string fingerprint(const Path& program) {
    return hgnn::tools::checksum_of_bytes(hgnn::tools::read_file(program));
}

inline void record_source(const Path& labels, const Path& program) {
    hgnn::tools::write_bytes(source_of(labels), fingerprint(program));
}

/// Labels without a source are the user's own, and are trusted.
inline bool is_stale(const Path& labels, const Path& program) {
    return exists(labels) && exists(source_of(labels)) &&
           hgnn::tools::read_file(source_of(labels)) != fingerprint(program);
}

/// The best objective among the solutions that lie beside a program.
inline std::optional<double> known_objective(const Path& file, const hgnn::Program& program) {
    std::optional<double> best;
    for (const hgnn::Vector& x : exists(solutions_of(file))
                                     ? read_solutions(solutions_of(file), program)
                                     : std::vector<hgnn::Vector>()) {
        if (!best || program.direction() * (program.objective(x) - *best) < 0) {
            best = program.objective(x);
        }
    }
    return best;
}

/// By name. Hidden files, such as the "._" ones of macOS, are passed over.
inline std::vector<Path> programs_in(const Path& folder) {
    std::error_code error;
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (hgnn::is_program_file(entry.path()) &&
            !entry.path().filename().string().starts_with('.')) {
            files.push_back(entry.path());
        }
    }
    hgnn::tools::require<hgnn::FileError>(!error, "cannot read the folder ", folder.string(), ": ",
                                          error.message());
    hgnn::tools::require<hgnn::FileError>(!files.empty(), folder.string(),
                                          " holds no .mps or .lp file");
    std::ranges::sort(files);
    return files;
}

/// Calls work(n) for each n below `count`, one on each thread at a time, and shows the progress.
template <std::invocable<hgnn::Index> Work>
void on_all_threads(std::string_view stage, hgnn::Index count, const Work& work) {
    examples::ProgressDisplay display;
    std::mutex lock;
    hgnn::Index done = 0;
    hgnn::tools::parallel_tasks(count, [&](hgnn::Index n, int /*worker*/) {
        work(n);
        const std::scoped_lock guard(lock);
        display.show({stage, ++done, count});
    });
}

}  // namespace solve
