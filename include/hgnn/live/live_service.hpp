// A Service that moves on: it takes rows and new runs while any threads ask it.
//
//     hgnn::LiveService live("runs/churn", "shop.json", {.journal = "churn.journal"});
//     live.append({"orders", {{{"id", 981}, {"customer", "c17"}, {"date", "2024-05-01"}}}});
//     const auto forecast = live.now()->predict("c17");
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hgnn/service/service.hpp"

namespace hgnn {

struct LiveOptions {
    ServiceOptions service{};
    /// If set, a batch is written to this file before it counts, and the file's batches are added
    /// again at the start.
    std::filesystem::path journal{};
};

/// Since the tables were read, with those of the journal.
struct LiveCounts {
    Index batches = 0;
    Index rows = 0;
    Index runs = 1;
};

/// Any threads may call it at once. Changes take turns, and no answer waits for one.
class LiveService {
public:
    LiveService(const std::filesystem::path& run, const std::string& source,
                const LiveOptions& options = {}, const Registry& models = built_in_models());
    LiveService(const Service& run, const std::string& source, const LiveOptions& options = {});

    /// The service as it is. It stays so, whatever comes later, and has all of each batch or none
    /// of it.
    [[nodiscard]] std::shared_ptr<const Service> now() const;
    /// The same, with answers as of this date or number.
    [[nodiscard]] std::shared_ptr<const Service> at(const std::string& time) const;

    /// Adds all of the batch, or throws and adds nothing. If the batch's `key` has come before, it
    /// adds nothing and returns false, so a caller who is in doubt can send it again.
    bool append(std::span<const NewRows> batch, const std::string& key = "");
    bool append(const NewRows& rows, const std::string& key = "") {
        return append({&rows, 1}, key);
    }

    /// Goes on with another service's run, or throws and keeps its own. If it has taken no rows,
    /// and its tables are not in memory, it reads them anew.
    void replace_run(const Service& run);

    [[nodiscard]] LiveCounts counts() const;
    /// For people: what it found in the journal.
    [[nodiscard]] const std::vector<std::string>& notes() const;

private:
    class State;
    std::shared_ptr<State> state_;
};

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/live/live_service-inl.hpp"
#endif
