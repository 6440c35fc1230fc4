// Numbered boxes that any member of a team can send to. Their content waits on the disk, and
// travels in batches, so the memory does not depend on how much is sent.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/packing.hpp"
#include "hgnn/core/pulse.hpp"
#include "hgnn/formats/detail/scratch_file.hpp"

namespace hgnn::detail {

inline bool is_own_box(const Team& team, Index box) { return box % team.size() == team.rank(); }

/// Those of `count` boxes, or blocks, that this member has.
inline std::vector<Index> own_boxes(const Team& team, Index count) {
    std::vector<Index> own;
    for (Index box = team.rank(); box < count; box += team.size()) {
        own.push_back(box);
    }
    return own;
}

/// What one call sends stays in one piece. The pieces arrive in an order that depends on the team.
class Mailboxes {
public:
    Mailboxes(const Team& team, Index count)
        : team_(&team),
          chunk_(std::clamp<Index>(batch / count, 16 << 10, 1 << 20)),
          waiting_(count),
          chunks_(count) {}

    void send_bytes(Index box, std::string_view bytes) {
        waiting_[box] += bytes;
        store_if(box, chunk_);
    }

    template <class... Values>
    void send(Index box, const Values&... values) {
        pack(waiting_[box], values...);
        store_if(box, chunk_);
    }

    /// All members call it, after they have sent and before they read.
    void deliver() {
        std::vector<std::vector<std::pair<Index, ScratchFile::Place>>> leaving(team_->size());
        for (Index box = 0; box < std::ssize(chunks_); ++box) {
            store_if(box, 1);
            waiting_[box].shrink_to_fit();
            if (!is_own_box(*team_, box)) {
                for (const ScratchFile::Place place : std::exchange(chunks_[box], {})) {
                    leaving[box % team_->size()].emplace_back(box, place);
                }
            }
        }
        while (total_of(*team_, std::ranges::count_if(
                                    leaving, [](auto& own) { return !own.empty(); })) > 0) {
            ScopedPulse::beat();
            std::vector<std::string> messages(leaving.size());
            for (std::size_t member = 0; member < leaving.size(); ++member) {
                for (auto& own = leaving[member];
                     !own.empty() && std::ssize(messages[member]) <= batch / team_->size();
                     own.pop_back()) {
                    pack(messages[member], own.back().first, own.back().second.size);
                    outgoing_.append_to(messages[member], own.back().second);
                }
            }
            std::ranges::for_each(team_->exchange(std::move(messages)),
                                  [&](const std::string& message) { receive(message); });
        }
        outgoing_ = {};
    }

    /// Calls visit(bytes) for one of this member's boxes, with a few pieces at a time.
    void for_each_chunk(Index box, const std::invocable<std::string> auto& visit) const {
        for (const ScratchFile::Place place : chunks_[box]) {
            visit(arrived_[place]);
        }
    }

    /// Calls take(rest) until it has unpacked all of the box.
    void read(Index box, const std::invocable<std::string_view&> auto& take) const {
        for_each_chunk(box, [&](const std::string& bytes) {
            for (std::string_view rest = bytes; !rest.empty();) {
                take(rest);
            }
        });
    }

    [[nodiscard]] std::string all_of(Index box) const {
        std::size_t size = 0;
        for (const ScratchFile::Place place : chunks_[box]) {
            size += place.size;
        }
        std::string bytes;
        bytes.reserve(size);
        for (const ScratchFile::Place place : chunks_[box]) {
            arrived_.append_to(bytes, place);
        }
        return bytes;
    }

private:
    static constexpr Index batch = 16 << 20;

    void store_if(Index box, Index least) {
        if (std::string& bytes = waiting_[box]; std::ssize(bytes) >= least) {
            chunks_[box].push_back((is_own_box(*team_, box) ? arrived_ : outgoing_).add(bytes));
            bytes.clear();
        }
    }

    void receive(std::string_view message) {
        while (!message.empty()) {
            Index box = 0;
            Index size = 0;
            unpack(message, box, size);
            chunks_[box].push_back(arrived_.add(message.substr(0, size)));
            message.remove_prefix(size);
        }
    }

    const Team* team_;
    Index chunk_;
    std::vector<std::string> waiting_;
    std::vector<std::vector<ScratchFile::Place>> chunks_;  // in one of these two
    ScratchFile arrived_;
    ScratchFile outgoing_;
};

}  // namespace hgnn::detail
