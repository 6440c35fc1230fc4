// A folder of programs, the files that lie beside each, and work on all of them.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <mutex>
#include <string_view>
#include <vector>

#include "hgnn/scip/files.hpp"
#include "support/progress_display.hpp"

namespace solve {

using Path = std::filesystem::path;

inline Path solutions_of(const Path& program) { return program.string() + ".solutions.csv"; }
inline Path biases_of(const Path& program) { return program.string() + ".biases.csv"; }
inline Path samples_of(const Path& program) { return program.string() + ".samples.safetensors"; }

/// By name. Hidden files, such as the "._" ones of macOS, are passed over.
inline std::vector<Path> programs_in(const Path& folder) {
    std::error_code error;
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (!hgnn::detail::program_format(entry.path()).empty() &&
            !entry.path().filename().string().starts_with('.')) {
            files.push_back(entry.path());
        }
    }
    hgnn::detail::require<hgnn::FileError>(!error, "cannot read the folder ", folder.string(), ": ",
                                           error.message());
    hgnn::detail::require<hgnn::FileError>(!files.empty(), folder.string(),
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
    hgnn::detail::parallel_tasks(count, [&](hgnn::Index n, int /*worker*/) {
        work(n);
        const std::scoped_lock guard(lock);
        display.show({stage, ++done, count});
    });
}

}  // namespace solve
