// A file of records that only grows, and survives a crash at any moment.
//
// After a first line that names the format, each line is a checksum, a space and a record. A line
// is on the disk before the next is begun, so only the last can be torn.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "hgnn/core/digest.hpp"
#include "hgnn/formats/file.hpp"

namespace hgnn::detail {

/// One holder has it at a time.
class Journal {
public:
    /// Creates the file if there is none.
    explicit Journal(std::filesystem::path path)
        : path_(std::move(path)),
          descriptor_(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
        check(descriptor_ >= 0);
    }
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal() { ::close(descriptor_); }

    /// Call it once, before any add(). Returns the number of bytes that it dropped from a torn end.
    std::size_t read(
        const std::function<void(std::string_view record, const std::string& place)>& visit) {
        require<FileError>(std::filesystem::is_regular_file(path_), "the journal ", path_.string(),
                           " must be a plain file");
        require<FileError>(::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK,
                           "the journal ", path_.string(), " is in use by another service");
        const std::size_t size = std::filesystem::file_size(path_);
        std::ifstream in(path_, std::ios::binary);
        std::string line(std::min(size, first_line.size()), ' ');
        in.read(line.data(), std::ssize(line));
        require<DataError>(first_line.starts_with(line), path_.string(),
                           " is no journal of this version of hgnn, and is left as it is");
        if (size < first_line.size()) {
            write(first_line);
            sync_to_disk(std::filesystem::absolute(path_).parent_path());
            return 0;
        }
        end_ = first_line.size();
        for (int number = 2; std::getline(in, line); ++number) {
            const std::string place = concat(path_.string(), ':', number);
            const std::string_view record =
                std::string_view(line).substr(std::min(line.size(), checksum_size + 1));
            if (in.eof() || !line.starts_with(checksum_of_bytes(record) + ' ')) {
                require<DataError>(end_ + line.size() + 1 >= size, place,
                                   ": the line is damaged, and others follow it. Mend the journal, "
                                   "or take that line out and lose its rows");
                break;
            }
            visit(record, place);
            end_ += line.size() + 1;
        }
        check(!in.bad() && (end_ == size || cut()));
        return size - end_;
    }

    /// When it returns, the record is on the disk. If it throws, the record is not in the file. It
    /// must hold no line break.
    void add(std::string_view record) {
        write(concat(checksum_of_bytes(record), ' ', record, '\n'));
    }

private:
    static constexpr std::string_view first_line = "hgnn journal 1\n";
    static constexpr std::size_t checksum_size = 16;

    void check(bool done) const {
        const int cause = errno;
        require<FileError>(done, "cannot write the journal ", path_.string(), ": ",
                           std::generic_category().message(cause));
    }

    [[nodiscard]] bool cut() const {
        return ::ftruncate(descriptor_, static_cast<off_t>(end_)) == 0 && ::fsync(descriptor_) == 0;
    }

    void write(std::string_view bytes) {
        check(!torn_ || cut());
        std::size_t done = 0;
        while (done < bytes.size()) {
            const ssize_t more = ::pwrite(descriptor_, &bytes[done], bytes.size() - done,
                                          static_cast<off_t>(end_ + done));
            if (more < 0 && errno != EINTR) {
                break;
            }
            done += std::max<ssize_t>(more, 0);
        }
        torn_ = done < bytes.size() || ::fsync(descriptor_) != 0;
        if (const int cause = errno; torn_) {
            torn_ = !cut();
            errno = cause;
            check(false);
        }
        end_ += bytes.size();
    }

    std::filesystem::path path_;
    int descriptor_;
    std::size_t end_ = 0;  // of the last whole line
    bool torn_ = false;    // more follows it
};

}  // namespace hgnn::detail
