// What LoadOptions change in a manifest.
#pragma once

#include <optional>
#include <string>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/load_options.hpp"

namespace hgnn::detail {

/// What is missing, if the table of labels or one of its columns is not there.
inline std::optional<std::string> lack_of(const LabelSource& labels) {
    try {
        const Table opened(labels.rows.table,
                           wanted_columns({labels.cells.columns, {labels.time_column}}));
        return std::nullopt;
    } catch (const Absent& absent) {
        return absent.what();
    } catch (const FileError& absent) {
        return absent.what();
    }
}

/// Makes the manifest read what the options ask for. Returns what is missing, if its labels are
/// optional and not there.
inline std::optional<std::string> apply_options(const LoadOptions& options, Manifest& manifest) {
    manifest.earlier_rules = options.earlier_rules;
    manifest.to_answer = !options.labels || (manifest.question && options.labels_optional);
    manifest.numeric_answers = options.numeric_labels;
    manifest.windows_back = options.windows_back;
    auto lack = options.labels && options.labels_optional && manifest.labels
                    ? lack_of(*manifest.labels)
                    : std::nullopt;
    if (options.labels_optional) {
        manifest.split.reset();
    }
    if (!options.labels || lack) {
        manifest.labels.reset();
        manifest.split.reset();
        manifest.split_times = {};
        if (manifest.links) {
            manifest.links->held_out = {};
        }
    }
    if (manifest.labels && !manifest.labels->regression && !manifest.labels->means_classes()) {
        manifest.labels->regression = options.numeric_labels;
    }
    return lack;
}

}  // namespace hgnn::detail
