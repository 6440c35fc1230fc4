// The definitions of live_service.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/formats/address.hpp"
#include "hgnn/live/detail/journal.hpp"
#include "hgnn/live/detail/rows_json.hpp"
#include "hgnn/live/live_service.hpp"

namespace hgnn {

/// A journal's record is an object with the "batch", as a request for rows would have it. The first
/// that adds to a table without ids also says how many rows that table "had".
class LiveService::State {
public:
    struct Version {
        std::shared_ptr<const Service> service;
        LiveCounts counts{};
        std::string time{};  // that was last asked for, and its service
        std::shared_ptr<const Service> at_time{};
    };

    State(const Service& run, const std::string& source, LiveOptions options)
        : source_(tools::without_password(source)), options_(std::move(options)) {
        Service service = run.with_data(source_, options_.service);
        if (!options_.journal.empty()) {
            service = replayed(service);
        }
        version_.service = std::make_shared<const Service>(std::move(service));
    }

    [[nodiscard]] std::shared_ptr<const Service> now() const {
        const std::scoped_lock lock(pointer_);
        return version_.service;
    }

    [[nodiscard]] LiveCounts counts() const {
        const std::scoped_lock lock(pointer_);
        return version_.counts;
    }

    std::shared_ptr<const Service> at(const std::string& time) {
        std::unique_lock lock(pointer_);
        if (version_.at_time && version_.time == time) {
            return version_.at_time;
        }
        const auto service = version_.service;
        lock.unlock();
        auto own = std::make_shared<const Service>(service->at(time));
        std::shared_ptr<const Service> last = own;  // which is freed outside the lock
        lock.lock();
        if (version_.service == service) {
            version_.time = time;
            std::swap(version_.at_time, last);
        }
        lock.unlock();
        return own;
    }

    bool append(std::span<const NewRows> batch, const std::string& key) {
        using detail::Json;
        constexpr std::size_t longest_key = 256;
        detail::require(key.size() <= longest_key, "a key may have ", longest_key, " bytes");
        Json record = {{"batch", {{"key", key}, {"tables", detail::batch_json(batch)}}}};
        const std::uint64_t digest = digest_of(record["batch"]);
        const std::scoped_lock lock(writer_);
        if (const auto found = keys_.find(key); found != keys_.end()) {
            detail::require(found->second == digest, "the key ", detail::excerpt(key),
                            " has come before, with other rows");
            return false;
        }
        auto next = std::make_shared<const Service>(now()->appended(batch));
        if (journal_) {
            for (const NewRows& rows : batch) {
                if (const auto count = loaded_rows(*now(), rows.table)) {
                    record["had"][rows.table] = *count;
                }
            }
            journal_->add(record.dump());
        }
        LiveCounts counts = this->counts();
        note_batch(batch, key, digest, counts);
        publish({std::move(next), counts});
        return true;
    }

    void replace_run(const Service& run) {
        const std::scoped_lock lock(writer_);
        LiveCounts counts = this->counts();
        const bool anew = counts.batches == 0 && options_.service.load.files == nullptr;
        auto next = std::make_shared<const Service>(anew ? run.with_data(source_, options_.service)
                                                         : now()->with_run(run));
        ++counts.runs;
        publish({std::move(next), counts});
    }

    std::vector<std::string> notes;

private:
    static std::uint64_t digest_of(const detail::Json& batch) {
        try {
            return tools::Digest().add(batch.dump()).value();
        } catch (const detail::Json::exception&) {
            detail::fail("the rows or their key hold text that is not UTF-8");
        }
    }

    /// For a table without ids that no batch has added to, the number of its rows.
    [[nodiscard]] std::optional<Index> loaded_rows(const Service& service,
                                                   const std::string& table) const {
        const TableFacts facts = service.table(table).value();
        return facts.has_ids || grown_.contains(facts.source) ? std::nullopt
                                                              : std::optional(facts.rows);
    }

    void note_batch(std::span<const NewRows> batch, const std::string& key, std::uint64_t digest,
                    LiveCounts& counts) {
        if (!key.empty()) {
            keys_[key] = digest;
        }
        ++counts.batches;
        for (const NewRows& rows : batch) {
            counts.rows += std::ssize(rows.rows) + std::ssize(rows.removed);
            grown_.insert(now()->table(rows.table).value().source);
        }
    }

    void publish(Version next) {
        const std::scoped_lock lock(pointer_);
        std::swap(version_, next);  // the old one is freed after the lock
    }

    /// Adds the journal's batches in as few steps as it can, since a step may load the tables
    /// again.
    Service replayed(Service service) {
        using detail::Json;
        const std::string name = options_.journal.string();
        version_.service = std::make_shared<const Service>(service);
        static_cast<void>(service.table(""));  // which refuses data that has no tables
        std::vector<NewRows> waiting;
        std::set<std::string> unread;
        const auto add_waiting = [&] {
            try {
                service = waiting.empty() ? service : service.appended(std::exchange(waiting, {}));
            } catch (const Error& error) {
                detail::fail<DataError>("the rows of the journal ", name,
                                        " do not fit the tables: ", error.what());
            }
        };
        const std::size_t dropped =
            journal_.emplace(name).read([&](std::string_view line, const std::string& place) {
                const Json record = detail::parse_json(line, place);
                std::vector<NewRows> batch = detail::batch_from(record.at("batch"));
                std::erase_if(batch, [&](const NewRows& rows) {
                    return !now()->table(rows.table) && (unread.insert(rows.table), true);
                });
                for (const NewRows& rows : batch) {
                    const auto count = loaded_rows(*now(), rows.table);
                    const Index had =
                        record.value("had", Json::object()).value(rows.table, count.value_or(0));
                    detail::require<DataError>(
                        count.value_or(had) == had, rows.table, " had ", had,
                        " rows when the journal ", name, " began, and has ", count.value_or(0),
                        " now. They have no ids, so the journal's rows might count twice. If the "
                        "tables have those, move the journal away");
                }
                note_batch(batch, record["batch"].value("key", ""), digest_of(record["batch"]),
                           version_.counts);
                const bool removes = std::ranges::any_of(
                    batch, [](const NewRows& rows) { return !rows.removed.empty(); });
                std::ranges::move(batch, std::back_inserter(waiting));
                if (removes) {
                    add_waiting();  // the rows are numbered anew
                }
            });
        add_waiting();
        if (version_.counts.batches > 0) {
            notes.push_back(tools::concat(name, ": added its ", version_.counts.rows,
                                          " rows again, of ", version_.counts.batches, " batches"));
        }
        if (dropped > 0) {
            notes.push_back(tools::concat(name, ": dropped its torn end of ", dropped,
                                          " bytes, which was never acknowledged"));
        }
        if (!unread.empty()) {
            notes.push_back(tools::concat(name, ": passed over the rows of ", tools::join(unread),
                                          ", which the run does not read"));
        }
        return service;
    }

    std::string source_;
    LiveOptions options_;

    mutable std::mutex pointer_;  // held just to copy or swap `version_`
    Version version_;

    std::mutex writer_;  // held for a whole change, and guards the rest
    std::optional<detail::Journal> journal_;
    std::unordered_map<std::string, std::uint64_t> keys_;  // with the digests of their batches
    std::set<std::string> grown_;                          // the tables that batches have named
};

HGNN_INLINE LiveService::LiveService(const std::filesystem::path& run, const std::string& source,
                                     const LiveOptions& options, const Registry& models)
    : LiveService(Service(run, models), source, options) {}

HGNN_INLINE LiveService::LiveService(const Service& run, const std::string& source,
                                     const LiveOptions& options)
    : state_(std::make_shared<State>(run, source, options)) {}

HGNN_INLINE std::shared_ptr<const Service> LiveService::now() const { return state_->now(); }

HGNN_INLINE std::shared_ptr<const Service> LiveService::at(const std::string& time) const {
    return state_->at(time);
}

HGNN_INLINE bool LiveService::append(std::span<const NewRows> batch, const std::string& key) {
    return state_->append(batch, key);
}

HGNN_INLINE void LiveService::replace_run(const Service& run) { state_->replace_run(run); }

HGNN_INLINE LiveCounts LiveService::counts() const { return state_->counts(); }

HGNN_INLINE const std::vector<std::string>& LiveService::notes() const { return state_->notes; }

}  // namespace hgnn
