// Files for tests: a folder that removes itself, and the real data sets.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

#include "support/catch.hpp"

namespace testing {

class TemporaryFolder {
public:
    TemporaryFolder() { std::filesystem::create_directories(path_); }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

    // NOLINTNEXTLINE(modernize-use-nodiscard): most callers know the path.
    std::filesystem::path write(const std::string& name, std::string_view content) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream(path_ / name, std::ios::binary) << content;
        return path_ / name;
    }

private:
    std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                  ("hgnn-test-" + std::to_string(std::random_device()()));
};

/// With every `old` replaced.
inline std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
    for (auto at = text.find(old); at != std::string::npos;
         at = text.find(old, at + fresh.size())) {
        text.replace(at, old.size(), fresh);
    }
    return text;
}

inline std::filesystem::path data_dir() {
    const char* folder = std::getenv("HGNN_DATA_DIR");
    return folder != nullptr ? folder : "";
}

}  // namespace testing

/// Starts a test that is tagged [data]. CTest reports it as skipped on seeing the message.
#define SKIP_WITHOUT_DATA()                        \
    if (testing::data_dir().empty()) {             \
        WARN("SKIPPED: HGNN_DATA_DIR is not set"); \
        return;                                    \
    }
