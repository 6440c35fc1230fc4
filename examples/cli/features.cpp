// hgnn features: the path model's channels, for any other learner.
#include "cli/common.hpp"
#include "support/progress_display.hpp"

namespace cli {

void features(const Arguments& arguments) {
    hgnn::tools::require_writable(arguments.out);
    const hgnn::AnyData<> data = load_any(arguments);
    examples::ProgressDisplay display;
    const hgnn::RunRequest request{.settings = arguments.settings,
                                   .cache_folder = embedding_cache(arguments),
                                   .progress = [&](const hgnn::Progress& progress) {
                                       display.show(progress);
                                       return true;
                                   }};
    const auto table = hgnn::features_of_any(data, request);
    display.end_line();
    hgnn::write_features(arguments.out, table);
    if (arguments.json) {
        print(
            {{"rows", table.ids.size()}, {"columns", table.names.size()}, {"file", arguments.out}});
    } else {
        std::cout << "saved " << table.ids.size() << " rows of " << table.names.size()
                  << " features in " << arguments.out << '\n';
    }
}

}  // namespace cli
