// Bytes that wait on the disk, so that they take no memory.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "hgnn/core/error.hpp"
#include "hgnn/core/types.hpp"

namespace hgnn::detail {

/// It lies in TMPDIR and has no name, so not even a kill leaves it behind. Copies share it.
class ScratchFile {
public:
    struct Place {
        Index first = 0;
        Index size = 0;
    };

    Place add(std::string_view bytes) {
        if (file_->descriptor < 0) {
            std::string name = (folder() / "hgnn-XXXXXX").string();
            file_->descriptor = mkostemp(name.data(), O_CLOEXEC);
            check(file_->descriptor >= 0 && unlink(name.c_str()) == 0);
        }
        const Place place{file_->size, std::ssize(bytes)};
        while (!bytes.empty()) {
            const ssize_t written =
                pwrite(file_->descriptor, bytes.data(), bytes.size(), file_->size);
            check(written > 0);
            file_->size += written;
            bytes.remove_prefix(written);
        }
        return place;
    }

    void append_to(std::string& bytes, Place place) const {
        bytes.resize(bytes.size() + place.size);
        while (place.size > 0) {
            const ssize_t read = pread(file_->descriptor, &bytes[bytes.size() - place.size],
                                       place.size, place.first);
            check(read > 0);
            place = {place.first + read, place.size - read};
        }
    }

    [[nodiscard]] std::string operator[](Place place) const {
        std::string bytes;
        append_to(bytes, place);
        return bytes;
    }

private:
    struct Open {
        int descriptor = -1;
        Index size = 0;

        Open() = default;
        Open(const Open&) = delete;
        Open& operator=(const Open&) = delete;
        ~Open() {
            if (descriptor >= 0) {
                close(descriptor);
            }
        }
    };

    static std::filesystem::path folder() {
        std::error_code error;
        auto found = std::filesystem::temp_directory_path(error);
        require<FileError>(!error, "TMPDIR names no folder for scratch files: ", error.message());
        return found;
    }

    static void check(bool succeeded) {
        if (const int cause = errno; !succeeded) {
            fail<FileError>("cannot use a scratch file in ", folder().string(), ": ",
                            std::generic_category().message(cause),
                            "; set TMPDIR to a folder on a disk with room");
        }
    }

    std::shared_ptr<Open> file_ = std::make_shared<Open>();
};

}  // namespace hgnn::detail
