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

/// A journal's record has a list of "batches", each as a request for rows would have it. The first
/// that names a table also says what that table "had".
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

    /// A change may take as long as a load. So the batches that wait meanwhile are added in one.
    bool append(std::span<const NewRows> batch, const std::string& key) {
        constexpr std::size_t longest_key = 256;
        detail::require(key.size() <= longest_key, "a key may have ", longest_key, " bytes");
        Waiting own{batch, key, {{"key", key}, {"tables", detail::batch_json(batch)}}};
        own.digest = digest_of(own.json);
        if (!removes(batch)) {
            const std::scoped_lock lock(queue_);
            waiting_.push_back(&own);
        }
        const std::scoped_lock lock(writer_);
        if (const std::vector<Waiting*> group = take_waiting(); group.size() > 1) {
            try {
                add(group);
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): each now tries
                                               // alone, and finds its own error
            }
        }
        if (const auto found = keys_.find(key); !own.added && found != keys_.end()) {
            detail::require(found->second == own.digest, "the key ", detail::excerpt(key),
                            " has come before, with other rows");
            return false;
        }
        if (!own.added) {
            add({&own});
        }
        return true;
    }

    void replace_run(const Service& run) {
        const std::scoped_lock lock(writer_);
        LiveCounts counts = this->counts();
        std::shared_ptr<const Service> next;
        if (counts.rows == 0 && options_.service.load.files == nullptr) {
            next = std::make_shared<const Service>(run.with_data(source_, options_.service));
        } else {
            try {
                next = std::make_shared<const Service>(now()->with_run(run));
            } catch (const DataError& error) {
                detail::fail<DataError>(error.what(),
                                        ". The service keeps the tables that it read at its start; "
                                        "start it again to read them anew");
            }
        }
        ++counts.runs;
        publish({std::move(next), counts});
    }

    std::vector<std::string> notes;

private:
    /// It lives in its caller's frame, which stays until that caller has had its turn.
    struct Waiting {
        std::span<const NewRows> batch;
        const std::string& key;
        detail::Json json;
        std::uint64_t digest = 0;
        bool added = false;
    };

    /// Such a batch numbers the rows anew, so it goes alone.
    static bool removes(std::span<const NewRows> batch) {
        return std::ranges::any_of(batch,
                                   [](const NewRows& rows) { return !rows.removed.empty(); });
    }

    /// Empties the queue, and returns those whose keys are new.
    std::vector<Waiting*> take_waiting() {
        std::vector<Waiting*> all;
        {
            const std::scoped_lock lock(queue_);
            all.swap(waiting_);
        }
        std::set<std::string_view> seen;
        std::erase_if(all, [&](const Waiting* one) {
            return !one->key.empty() && (keys_.contains(one->key) || !seen.insert(one->key).second);
        });
        return all;
    }

    void add(const std::vector<Waiting*>& group) {
        std::vector<NewRows> all;
        detail::Json record;
        for (const Waiting* one : group) {
            all.insert(all.end(), one->batch.begin(), one->batch.end());
            record["batches"].push_back(one->json);
        }
        auto next = std::make_shared<const Service>(now()->appended(all));
        if (journal_) {
            for (const NewRows& rows : all) {
                if (const auto facts = as_loaded(rows.table)) {
                    record["had"][rows.table] = {{"rows", facts->rows}, {"ends", facts->ends}};
                }
            }
            journal_->add(record.dump());
        }
        LiveCounts counts = this->counts();
        for (Waiting* one : group) {
            one->added = true;
            note_batch(one->batch, one->key, one->digest, counts);
        }
        publish({std::move(next), counts});
    }

    static std::uint64_t digest_of(const detail::Json& batch) {
        try {
            return tools::Digest().add(batch.dump()).value();
        } catch (const detail::Json::exception&) {
            detail::fail("the rows or their key hold text that is not UTF-8");
        }
    }

    /// None if a batch has named the table.
    [[nodiscard]] std::optional<TableFacts> as_loaded(const std::string& table) const {
        TableFacts facts = now()->table(table).value();
        return grown_.contains(facts.source) ? std::nullopt : std::optional(std::move(facts));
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

    /// A row without an id would count twice if the table had it by now.
    void require_unchanged(const std::string& table, const detail::Json& had) const {
        const auto facts = as_loaded(table);
        if (!facts || facts->has_ids) {
            return;
        }
        const detail::Json then = had.value(table, detail::Json::object());
        const detail::Json ends = then.value("ends", detail::Json::object());
        const bool same = then.value("rows", Index{-1}) == facts->rows &&
                          std::ranges::all_of(facts->ends, [&](const auto& own) {
                              return ends.value(own.first, own.second) == own.second;
                          });
        detail::require<DataError>(
            same, table, " has changed since the journal ", options_.journal.string(),
            " first added to it. Its rows have no ids, so the journal's might count twice. If the "
            "tables have those, move the journal away");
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
                                        " do not fit the tables: ", error.what(),
                                        ". If the tables have its rows, move it away");
            }
        };
        const std::size_t dropped =
            journal_.emplace(name).read([&](std::string_view line, const std::string& place) {
                const Json record = detail::parse_json(line, place);
                for (const Json& own : record.at("batches")) {
                    std::vector<NewRows> batch = detail::batch_from(own);
                    std::erase_if(batch, [&](const NewRows& rows) {
                        return !now()->table(rows.table) && (unread.insert(rows.table), true);
                    });
                    for (NewRows& rows : batch) {
                        require_unchanged(rows.table, record.value("had", Json::object()));
                        rows.again = true;
                    }
                    note_batch(batch, own.value("key", ""), digest_of(own), version_.counts);
                    const bool alone = removes(batch);
                    std::ranges::move(batch, std::back_inserter(waiting));
                    if (alone) {
                        add_waiting();
                    }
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

    std::mutex queue_;  // for `waiting_`
    std::vector<Waiting*> waiting_;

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
