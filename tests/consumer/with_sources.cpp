// The readers of gzip and SQLite link, and name the cause when a file is neither.
#include <hgnn/tables/table.hpp>

int main() {
    const hgnn::MemoryFiles files{{"t.gz", "plain text"}, {"d", "plain text"}};
    const auto refuses = [&](const char* file, const char* table, const char* cause) {
        try {
            const hgnn::detail::Table rows({{file}, {}, table, hgnn::detail::Storage(&files)}, {});
        } catch (const hgnn::DataError& error) {
            return std::string(error.what()).find(cause) != std::string::npos;
        }
        return false;
    };
    return refuses("t.gz", "", "header check") && refuses("d", "t", "not a database") ? 0 : 1;
}
