// The known sizes and answers of the programs in the data folder.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hgnn/tables/table.hpp"
#include "support/files.hpp"

namespace testing {

using Known = std::map<std::string, std::string>;

/// The rows of optima.csv whose file starts with `prefix`. "path" is where the file is.
inline std::vector<Known> known_programs(const std::string& prefix) {
    std::vector<Known> all;
    hgnn::detail::Table table(data_dir() / "mip/optima.csv", {"file"}, {});
    while (table.next()) {
        if (table[0].starts_with(prefix)) {
            Known& known = all.emplace_back();
            for (std::size_t n = 0; n < table.header().size(); ++n) {
                known[table.header()[n]] = table[n];
            }
            known["path"] = data_dir() / "mip" / known["file"];
        }
    }
    return all;
}

}  // namespace testing
