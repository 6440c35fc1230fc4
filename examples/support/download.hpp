// Finds the published data sets for the example programs, and downloads them where needed.
#pragma once

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>

#include "hgnn/core/error.hpp"
#include "support/process.hpp"

namespace examples {

/// The variable's value, or `otherwise` if it is unset or empty.
inline std::string environment(const char* variable, const std::string& otherwise = "") {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

/// Where downloads and embeddings are kept.
inline std::filesystem::path cache_folder() {
    return environment(
        "HGNN_CACHE_DIR",
        environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache") + "/hgnn");
}

/// Downloads `url` to `file`, which appears only once its SHA-256 has been checked.
inline void download(const std::string& url, const std::string& sha256,
                     const std::filesystem::path& file) {
    std::filesystem::create_directories(file.parent_path());
    const std::string draft = file.string() + "." + std::to_string(getpid()) + ".part";
    const bool fetched = run_program({"curl", "--fail", "--silent", "--show-error", "--location",
                                      "--connect-timeout", "30", "--output", draft, "--url", url});
    const char* check = R"sh(test "$(sha256sum < "$1")" = "$2  -")sh";
    if (fetched && run_program({"sh", "-c", check, "sh", draft, sha256})) {
        std::filesystem::rename(draft, file);
        return;
    }
    std::filesystem::remove(draft);
    if (fetched) {
        throw hgnn::DataError(url + " does not have the expected SHA-256, " + sha256);
    }
    throw hgnn::FileError("cannot download " + url +
                          "; or set HGNN_DATA_DIR to a folder that holds just/");
}

/// The folder that holds just/: $HGNN_DATA_DIR, or else the cache, after downloading the files of
/// `dataset` that it lacks. $HGNN_DATA_URL names a mirror.
inline std::filesystem::path data_folder(std::string_view dataset) {
    if (std::string given = environment("HGNN_DATA_DIR"); !given.empty()) {
        return given;
    }
    struct File {
        std::string_view dataset;
        const char* path;
        const char* sha256;
    };
    constexpr std::array<File, 6> files = {{
        {"dblp", "DBLP/dblp.edgelist",
         "444ccf1e44f786a764f787d8915e4eb32f56fca8d4292fcc711df4fd973187a1"},
        {"dblp", "DBLP/dblp_labels.txt",
         "355e44d51f828a06a087ad34151a66f31f38241099f2ab1955ba44860d7871e5"},
        {"movie", "Movies/Movies.txt",
         "9ea13a2d42245112977f9db557e99353a3eb246576d9ed22e32dc939806e68e7"},
        {"movie", "Movies/Movie_labels.txt",
         "e8018ef0606ef5a118371f392229ea79b22e7c9887b1d315a7ca6cd0b49ee195"},
        {"foursquare", "Foursquare/Foursquare.txt",
         "3d882d72b70344dd5752f83cb98f9981eefa2efb8486bfdbe048cd5d1f78178b"},
        {"foursquare", "Foursquare/Foursquare_labels.txt",
         "8e8a976b91bb765a057c0166cd640286a5472369218dc0226b601ecdc50ee132"},
    }};
    const std::string source = environment("HGNN_DATA_URL",
                                           "https://raw.githubusercontent.com/eXascaleInfolab/JUST/"
                                           "fccda49ce317605b8b56c46633220cd95a33d9d2/Datasets");
    auto folder = cache_folder() / "data";
    for (const File& file : files) {
        const auto target = folder / "just" / file.path;
        if (file.dataset == dataset && !std::filesystem::exists(target)) {
            std::cerr << "downloading " << file.path << " to " << target.string() << '\n';
            download(source + "/" + file.path, file.sha256, target);
        }
    }
    return folder;
}

}  // namespace examples
