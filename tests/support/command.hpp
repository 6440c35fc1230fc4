// Runs the built programs as a user would.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/formats/file.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace testing {

struct Outcome {
    int exit_code;
    std::string out;
    std::string err;

    [[nodiscard]] nlohmann::json json() const {
        INFO(err);
        REQUIRE(exit_code == 0);
        return nlohmann::json::parse(out);
    }
};

/// A working folder with its own cache.
class Shell : public TemporaryFolder {
public:
    /// Runs a shell script there, with the built programs on the path.
    // NOLINTNEXTLINE(modernize-use-nodiscard): some commands are run for their files.
    Outcome run(const std::string& script) const {
        const char* wrapper = R"sh(cd "$1" || exit; export PATH="$2:$PATH" HGNN_CACHE_DIR="$1/cache"
                                   (eval "$3") >.out 2>.err; echo $? >.code)sh";
        REQUIRE(examples::run_program(
            {"bash", "-c", wrapper, "bash", path().string(), HGNN_PROGRAMS, script}));
        return {std::stoi(read(".code")), read(".out"), read(".err")};
    }

    [[nodiscard]] std::string read(const std::string& name) const {
        return hgnn::detail::read_file(*this / name);
    }
};

}  // namespace testing
