// Unpacks gzip, in a program that has zlib (hgnn::zlib).
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "hgnn/formats/file.hpp"

#ifdef HGNN_WITH_ZLIB
#include <zlib.h>
#endif

namespace hgnn::detail {

inline bool names_gzip(const std::filesystem::path& file) {
    return same_letters(file.extension().string(), ".gz");
}

/// Tables shrink to a fifth or a twentieth, and a file made to exhaust memory to a thousandth.
inline constexpr std::uintmax_t most_ratio = 200;

inline std::uintmax_t unpacked_limit(std::uintmax_t packed) {
    return std::clamp(most_ratio * packed, std::uintmax_t{512} << 20U, largest_file);
}

#ifdef HGNN_WITH_ZLIB

/// Unpacks into `text` while that stays within `most_kept`, and returns the whole size. Files that
/// were joined end to end unpack to their contents joined.
inline std::uintmax_t inflate_all(std::string_view packed, std::string_view name,
                                  std::uintmax_t limit, std::uintmax_t most_kept,
                                  std::string& text) {
    constexpr int gzip_window = 16 + MAX_WBITS;
    constexpr std::size_t chunk = 1U << 18U;
    z_stream stream{};
    require<LimitError>(inflateInit2(&stream, gzip_window) == Z_OK, name, ": zlib cannot start");
    const std::unique_ptr<z_stream, int (*)(z_streamp)> closer(&stream, inflateEnd);
    std::uintmax_t size = 0;
    // Zeros after the last member pad it to the block of a tape or an archive.
    for (bool more = !packed.empty(); more; more = packed.find_first_not_of('\0') != packed.npos) {
        inflateReset(&stream);
        for (int status = Z_OK; status != Z_STREAM_END;) {
            const std::size_t offered = std::min(packed.size(), chunk);
            text.resize((size <= most_kept ? text.size() : 0) + chunk);
            // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): zlib only reads it.
            stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
            stream.avail_in = static_cast<uInt>(offered);
            stream.next_out = reinterpret_cast<Bytef*>(&text[text.size() - chunk]);
            stream.avail_out = static_cast<uInt>(chunk);
            status = inflate(&stream, Z_NO_FLUSH);
            require<DataError>(status == Z_OK || status == Z_STREAM_END, name,
                               ": cannot unpack it as gzip: ",
                               stream.msg != nullptr ? stream.msg : "the file is cut short");
            packed.remove_prefix(offered - stream.avail_in);
            text.resize(text.size() - stream.avail_out);
            size += chunk - stream.avail_out;
            require<LimitError>(size <= limit, name, " unpacks to more than ", limit,
                                " bytes, the limit for a file of its size; unpack it first");
        }
    }
    return size;
}

/// A file that unpacks to unusually much is measured first, so that refusing it takes little
/// memory.
inline std::string gunzip(std::string_view packed, std::string_view name, std::uintmax_t limit) {
    const std::uintmax_t usual = (std::uintmax_t{16} << 20U) + 20 * packed.size();
    std::string text;
    if (const std::uintmax_t size = inflate_all(packed, name, limit, usual, text);
        size != text.size()) {
        text = {};
        inflate_all(packed, name, limit, size, text);
    }
    return text;
}

/// Unpacks a file a little at a time. So only its ratio is limited, and not its size.
class GzipStream {
public:
    explicit GzipStream(const std::filesystem::path& path)
        : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
        require<FileError>(file_ != nullptr, "cannot read ", name_);
        require<DataError>(gzdirect(file_.get()) == 0, name_,
                           ": cannot unpack it as gzip: incorrect header check");
        limit_ = std::max(unpacked_limit(0), most_ratio * std::filesystem::file_size(path));
    }

    /// False if the file has ended, with fewer bytes.
    bool append_to(std::string& text, int bytes) {
        text.resize(text.size() + bytes);
        const int read = gzread(file_.get(), &text[text.size() - bytes], bytes);
        int status = Z_OK;
        const char* cause = gzerror(file_.get(), &status);
        require<DataError>(status == Z_OK, "cannot unpack as gzip: ", cause);
        require<LimitError>((size_ += read) <= limit_, name_, " unpacks to more than ", limit_,
                            " bytes, the limit for a file of its size; unpack it first");
        text.resize(text.size() - bytes + read);
        return read == bytes;
    }

private:
    std::string name_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    std::uintmax_t size_ = 0;
    std::uintmax_t limit_ = 0;
};

#else

inline std::string gunzip(std::string_view /*packed*/, std::string_view name,
                          std::uintmax_t /*limit*/) {
    fail<FileError>("cannot read ", name,
                    ": this program was built without zlib; link hgnn::zlib, or unpack the file");
}

class GzipStream {
public:
    explicit GzipStream(const std::filesystem::path& path) : name_(path.string()) {}

    bool append_to(std::string& text, int /*bytes*/) const {
        return !(text = gunzip("", name_, 0)).empty();
    }

private:
    std::string name_;
};

#endif

}  // namespace hgnn::detail
