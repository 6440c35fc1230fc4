// From the id of a vertex to the row that lists it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/graph/id_table.hpp"

namespace hgnn::detail {

/// It trusts a digest of 64 bits, so a new id is taken for one of 10 million others once in 10^12
/// times.
class RowsById {
public:
    RowsById(const IdTable& ids, std::span<const Index> rows)
        : digests_(std::bit_ceil(rows.size() + rows.size() / 2 + 1)),
          rows_(digests_.size(), -1),
          listed_(std::ssize(rows)) {
        for (Index vertex = 0; vertex < listed_; ++vertex) {
            const std::uint64_t digest = digest_of(ids[vertex]);
            const std::size_t at = probe(digest);
            digests_[at] = digest;
            rows_[at] = static_cast<Vertex>(rows[vertex]);
        }
    }

    static std::uint64_t digest_of(std::string_view id) { return Digest().add(id).value(); }

    [[nodiscard]] Index size() const { return listed_; }
    /// -1 if there is none.
    [[nodiscard]] Index find(std::uint64_t digest) const { return rows_[probe(digest)]; }

private:
    [[nodiscard]] std::size_t probe(std::uint64_t digest) const {
        std::size_t at = digest & (rows_.size() - 1);
        while (rows_[at] >= 0 && digests_[at] != digest) {
            at = (at + 1) & (rows_.size() - 1);
        }
        return at;
    }

    std::vector<std::uint64_t> digests_;
    std::vector<Vertex> rows_;
    Index listed_;
};

}  // namespace hgnn::detail
