// The definitions of task.hpp.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/run/run_folder.hpp"
#include "hgnn/run/task.hpp"

namespace hgnn::detail {

HGNN_INLINE RunContent describe_model(std::string_view task, std::string_view model,
                                      const ModelOptions& options) {
    return {{{"task", task}, {"model", {{"type", model}, {"options", encode_fields(options)}}}}};
}

HGNN_INLINE std::string saved_model(const RunContent& content,
                                    const std::vector<std::string>& names) {
    auto name = content.document.at("model").at("type").get<std::string>();
    require(std::ranges::count(names, name) > 0, "the run's model is ", excerpt(name),
            ", and the models here are ", join(names),
            "; a model of your own is loaded with load_run<YourModel>");
    return name;
}

HGNN_INLINE void commit_run(const std::filesystem::path& folder, const RunContent& content,
                            const std::string& report) {
    RunFolder(folder).commit(content, report);
}

}  // namespace hgnn::detail
