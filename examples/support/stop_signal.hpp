// Ctrl-C as a request to stop, for commands that have work to save.
#pragma once

#include <atomic>
#include <csignal>

namespace examples {

/// From now on, the first SIGINT or SIGTERM sets the flag, and a second one kills the program.
inline const std::atomic<bool>& listen_for_stop() {
    static std::atomic<bool> requested = false;
    for (const int signal : {SIGINT, SIGTERM}) {
        std::signal(signal, [](int received) {
            requested = true;
            std::signal(received, SIG_DFL);
        });
    }
    return requested;
}

}  // namespace examples
