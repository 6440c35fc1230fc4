// What loading a data set can be told.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "hgnn/formats/memory_files.hpp"
#include "hgnn/graph/feature_encoding.hpp"

namespace hgnn {

namespace detail {

class LiveTables;

/// How a Service has its tables kept in memory, and loaded from there.
struct TableKeeping {
    std::shared_ptr<const LiveTables> from{};  ///< if set, in place of the files
    bool same_manifest = false;                ///< with it: nor is the manifest read again
    std::shared_ptr<const LiveTables> kept{};  ///< the load sets it, if the source has tables
};

}  // namespace detail

struct LoadOptions {
    /// The folder that holds just/. If empty, the environment variable HGNN_DATA_DIR names it.
    std::filesystem::path data_dir{};
    /// Keep all of a vertex's classes in a named data set. Otherwise a movie has its first genre.
    bool multi_label = false;
    /// For a manifest: scale and encode the features as a run was trained, not as these tables
    /// suggest.
    std::optional<FeatureEncoding> encoding{};
    bool labels =
        true;  ///< for a manifest: if not, its labels and split are not read, and need not exist
    std::uint64_t seed = 0;  ///< for an HGB folder: which fifth of label.dat is for validation
    /// Refuse the data, where otherwise a note would say that some was dropped, merged or guessed.
    bool strict = false;
    /// If set, the manifest and every file that it names come from here, and not from the disk.
    const MemoryFiles* files = nullptr;
    /// With `encoding`: the run was trained on examples with times, so Dataset::timeline is set
    /// even where there are no examples.
    bool timed = false;
    /// For a manifest that states no "task": whether its labels are numbers, as a run has them.
    std::optional<bool> numeric_labels{};
    /// With `files`: a name that they lack is read from the disk after all.
    bool and_disk = false;
    /// For a manifest: the data is to be predicted on, so its label table and columns may be
    /// absent, and its table of the split is not read.
    bool labels_optional = false;
    /// Read times and labels as for a run of format version 1 or 2, which then keeps its answers.
    /// load_data_for sets it. To finish such a run, set it to
    /// `Checkpoint::needs_earlier_rules(folder)`.
    bool earlier_rules = false;
    /// A predictive question, which takes the place of a manifest's labels. With it, the source may
    /// also be a folder of tables or a database, whose manifest is then drafted. With `files`, a
    /// source that they lack stands for all of them.
    std::string ask{};
    /// The question and the draft of an earlier load, as Dataset::recipe has them. load_data_for
    /// sets it.
    std::string recipe{};
    /// For a backtest of a question: its examples end so many windows before the data does.
    int windows_back = 0;
    detail::TableKeeping* keeping = nullptr;
};

}  // namespace hgnn
