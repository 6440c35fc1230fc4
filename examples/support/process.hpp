// Runs another program.
#pragma once

#include <spawn.h>
#include <sys/wait.h>

#include <string>
#include <system_error>
#include <vector>

#include "hgnn/core/error.hpp"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it.

namespace examples {

/// Whether the program succeeded. No shell reads the arguments, so they stay text.
inline bool run_program(std::vector<std::string> arguments) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) {
        pointers.push_back(argument.data());
    }
    pointers.push_back(nullptr);
    pid_t child = 0;
    const int error = posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ);
    if (error != 0) {
        throw hgnn::FileError("cannot run " + arguments[0] + ": " +
                              std::generic_category().message(error));
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace examples
