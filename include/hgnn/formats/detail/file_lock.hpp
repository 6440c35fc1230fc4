// A file that one holder has at a time, among all threads and processes.
#pragma once

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace hgnn::detail {

/// Creates the file, and removes it at the end unless it was renamed. The system drops the lock of
/// a process that is killed, and the next holder takes over the file that it left. On Windows, and
/// on a file system without locks, it keeps nobody out.
class FileLock {
public:
    FileLock(std::filesystem::path path, [[maybe_unused]] bool wait) : path_(std::move(path)) {
#ifndef _WIN32
        // A holder removes the file before it lets go, so a lock on a removed file means nothing.
        while (!is_ours()) {
            close();
            descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
            if (descriptor_ < 0) {
                error_ = {errno, std::generic_category()};
                return;
            }
            if (::flock(descriptor_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 &&
                (errno == EWOULDBLOCK || errno == EINTR)) {
                busy_ = errno == EWOULDBLOCK;
                close();
                if (busy_) {
                    return;
                }
            }
        }
#endif
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock() {
#ifndef _WIN32
        if (is_ours()) {
            ::unlink(path_.c_str());
        }
        close();
#endif
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Why the file could not be created.
    [[nodiscard]] const std::error_code& error() const { return error_; }
    /// Whether another has it, where the caller did not want to wait.
    [[nodiscard]] bool busy() const { return busy_; }

private:
#ifndef _WIN32
    [[nodiscard]] bool is_ours() const {
        struct stat held{};
        struct stat named{};
        return descriptor_ >= 0 && ::fstat(descriptor_, &held) == 0 &&
               ::stat(path_.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
               held.st_ino == named.st_ino;
    }

    void close() {
        if (descriptor_ >= 0) {
            ::close(std::exchange(descriptor_, -1));
        }
    }

    int descriptor_ = -1;
#endif
    std::filesystem::path path_;
    std::error_code error_;
    bool busy_ = false;
};

}  // namespace hgnn::detail
