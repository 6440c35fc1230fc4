// Sends rows to the blocks that need them, as a RowPlan says.
//
// A later hop is a hash join. The hop before sends (id, block) to the id's bucket, and the table's
// rows go to the buckets of their ids. So no member needs to know where any id is.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/row_plan.hpp"
#include "hgnn/formats/npy.hpp"

namespace hgnn::detail {

struct Dealing {
    Index blocks = 1;
    /// From the hash of an id to the block that owns it, or -1 if none does.
    std::function<Index(std::uint64_t)> block_of{};
    Index small = 0;  ///< the bytes of a table that is copied, and not joined
    bool all_columns = false;
};

/// It refers to the manifest and the keys. All members make it together.
class RoutedRows {
public:
    RoutedRows(const Manifest& manifest, TableKeys& keys, const RowPlan& plan, Dealing dealing)
        : manifest_(manifest),
          keys_(keys),
          tables_(keys.tables()),
          hops_(plan.hops()),
          dealing_(std::move(dealing)),
          buckets_(keys.buckets()),
          copies_(tables_.heads()) {
        for (std::size_t table = 0; table < tables_.all().size(); ++table) {
            used_.push_back(dealing_.all_columns ? std::vector<char>()
                                                 : used_columns(manifest, tables_[table]));
            const bool wanted = std::ranges::count(hops_, table, &Hop::table) > 0;
            if (plan.copied.contains(table) || (wanted && !plan.divided.contains(table) &&
                                                tables_[table].bytes <= dealing_.small)) {
                copies_.tables.at(tables_[table].source.key()).bytes =
                    tables_.gathered(table, {}, used_[table]);
            } else if (wanted) {
                rows_.try_emplace(table, tables_.team(), dealing_.blocks);
            }
        }
        for (const std::size_t hop : hops_after(RowPlan::none)) {
            start(hop);
        }
        for (auto& table : rows_) {
            table.second.deliver();
        }
        by_key_.clear();
        dealing_.block_of = {};
    }

    /// One of this member's.
    [[nodiscard]] PackedTables block(Index number) const {
        return completed([&](const Mailboxes& rows) { return rows.all_of(number); });
    }

    /// The first block, for all members.
    [[nodiscard]] PackedTables shared() const {
        const Team& team = tables_.team();
        return completed(
            [&](const Mailboxes& rows) { return from_member(team, 0, rows.all_of(0)); });
    }

private:
    using Hop = RowPlan::Hop;
    /// The hash of an id, and a block that wants it.
    using Request = std::pair<std::uint64_t, Index>;
    /// Adds the blocks that the current row goes to. The ids are those of the hop's key.
    using FindBlocks =
        std::function<void(const Table&, std::span<const std::string_view>, std::vector<Index>&)>;
    using Pass = std::function<void(const PackedTables&, const FindBlocks&)>;
    using Requests = std::map<std::size_t, Mailboxes>;  // by hop

    [[nodiscard]] PackedTables completed(
        const std::function<std::string(const Mailboxes&)>& bytes_of) const {
        PackedTables all = copies_;
        for (const auto& [table, rows] : rows_) {
            all.tables.at(tables_[table].source.key()).bytes = bytes_of(rows);
        }
        for (auto& table : all.tables) {
            table.second.sort();
        }
        for (const VertexSource& entry : manifest_.vertices) {
            std::vector<Index> rows;
            for (const auto& row : entry.vectors.empty()
                                       ? std::span<std::pair<Index, std::size_t>>()
                                       : all.tables.at(entry.table.key()).order) {
                rows.push_back(row.first - 1);
            }
            if (!entry.vectors.empty()) {
                all.vectors[entry.vectors.string()] = read_npy_rows(
                    entry.vectors, rows, tables_[tables_.find(entry.table).value()].rows);
            }
        }
        return all;
    }

    /// Those that lead to any row that is not copied.
    [[nodiscard]] std::vector<std::size_t> hops_after(std::size_t hop) const {
        std::vector<std::size_t> next;
        for (std::size_t n = 0; n < hops_.size(); ++n) {
            if (hops_[n].from.hop == hop &&
                (rows_.contains(hops_[n].table) || !hops_after(n).empty())) {
                next.push_back(n);
            }
        }
        return next;
    }

    /// read(pass) calls pass(tables, find_blocks) with the hop's table, some rows at a time.
    void run(std::size_t hop, const std::function<void(const Pass&)>& read) {
        Requests requests;
        for (const std::size_t next : hops_after(hop)) {
            requests.try_emplace(next, tables_.team(), buckets_);
        }
        read([&](const PackedTables& some, const FindBlocks& find) {
            pass(hops_[hop], some, find, requests);
        });
        for (; !requests.empty(); requests.erase(requests.begin())) {
            requests.begin()->second.deliver();
            join(requests.begin()->first, requests.begin()->second);
        }
    }

    void pass(const Hop& hop, const PackedTables& some, const FindBlocks& find,
              Requests& requests) {
        const bool keyed = hop.key != RowPlan::none;
        std::vector<std::size_t> keys(keyed ? 1 : 0, hop.key);
        std::vector<std::string> wanted;
        for (const auto& next : requests) {
            keys.push_back(hops_[next.first].from.key);
        }
        for (const std::size_t key : keys) {
            wanted.insert(wanted.end(), keys_[key].cells.columns.begin(),
                          keys_[key].cells.columns.end());
        }
        Table rows = open_packed(
            some, keys.empty() ? tables_[hop.table].source : keys_[keys[0]].source, wanted);
        std::vector<IdReader> readers;
        std::ranges::transform(keys, std::back_inserter(readers),
                               [&](std::size_t key) { return keys_.reader(key, rows); });
        const auto own = rows_.find(hop.table);
        std::vector<Index> blocks;
        for (std::string row; rows.next(); blocks.clear()) {
            if (hop.share == 1 || fraction_of(derive_seed(hop.table, rows.number())) < hop.share) {
                find(rows,
                     keyed ? readers[0].ids(keys_[hop.key].type)
                           : std::span<const std::string_view>(),
                     blocks);
            }
            if (!blocks.empty() && own != rows_.end()) {
                row.clear();
                pack_row(row, rows.number(), rows.line(), rows.cells(), used_[hop.table]);
                std::ranges::for_each(blocks,
                                      [&](Index block) { own->second.send_bytes(block, row); });
            }
            for (std::size_t n = keyed ? 1 : 0; auto& next : requests) {
                for (const Index block : blocks) {
                    for (const std::string_view id : readers[n].ids(keys_[keys[n]].type)) {
                        const std::uint64_t hash = id_hash(id);
                        next.second.send(static_cast<Index>(hash % buckets_), hash, block);
                    }
                }
                ++n;
            }
        }
    }

    /// A row without an id goes by its number, so that some block reports it.
    void start(std::size_t hop) {
        const FindBlocks find = [&](const Table& row, std::span<const std::string_view> ids,
                                    std::vector<Index>& blocks) {
            for (const std::string_view id : ids) {
                blocks.push_back(dealing_.block_of(id_hash(id)));
            }
            if (ids.empty()) {
                blocks.push_back(hops_[hop].key == RowPlan::none
                                     ? 0
                                     : dealing_.block_of(derive_seed(0, row.number())));
            }
            std::erase(blocks, -1);
        };
        run(hop, [&](const Pass& visit) {
            tables_.scan(hops_[hop].table, [&](const PackedTables& some) { visit(some, find); });
        });
    }

    const Mailboxes& rows_by(std::size_t key) {
        const auto [found, fresh] = by_key_.try_emplace(key, tables_.team(), buckets_);
        if (fresh) {
            std::string bytes;
            keys_.for_each_id(
                key, [&, &rows = found->second](const Table& row, std::string_view id) {
                    bytes.clear();
                    pack_row(bytes, row.number(), row.line(), row.cells(), used_[keys_[key].table]);
                    rows.send_bytes(static_cast<Index>(id_hash(id) % buckets_), bytes);
                });
            found->second.deliver();
        }
        return found->second;
    }

    void join(std::size_t hop, const Mailboxes& requests) {
        const Mailboxes& rows = rows_by(hops_[hop].key);
        std::vector<Request> wanted;
        const FindBlocks find = [&](const Table& /*row*/, std::span<const std::string_view> ids,
                                    std::vector<Index>& blocks) {
            for (const std::string_view id : ids) {
                for (Request& request :
                     std::ranges::equal_range(wanted, id_hash(id), {}, &Request::first)) {
                    blocks.push_back(hops_[hop].first_only ? std::exchange(request.second, -1)
                                                           : request.second);
                }
            }
            std::erase(blocks, -1);
        };
        run(hop, [&](const Pass& visit) {
            for (const Index bucket : own_boxes(tables_.team(), buckets_)) {
                wanted.clear();
                requests.read(bucket,
                              [&](std::string_view& rest) { unpack(rest, wanted.emplace_back()); });
                std::ranges::sort(wanted);
                wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
                const SpreadTables::Facts& table = tables_[hops_[hop].table];
                PackedTables some;
                (some.tables[table.source.key()] = {table.head, rows.all_of(bucket)}).sort();
                visit(some, find);
            }
        });
    }

    const Manifest& manifest_;
    TableKeys& keys_;
    const SpreadTables& tables_;
    std::vector<Hop> hops_;
    Dealing dealing_;
    Index buckets_;
    std::vector<std::vector<char>> used_;  // by table
    PackedTables copies_;
    std::map<std::size_t, Mailboxes> rows_;    // by table, for the blocks
    std::map<std::size_t, Mailboxes> by_key_;  // for the joins
};

}  // namespace hgnn::detail
