// hgnn init: a first manifest for a folder of tables or a database.
#include <unistd.h>

#include "cli/common.hpp"
#include "hgnn/data/draft_manifest.hpp"

namespace cli {
namespace {

/// JSON for a person to edit: a line for each key and each feature, and what is below those in
/// line.
void lay_out(std::ostream& out, const Json& value, int depth, bool ascii) {
    if (!value.is_structured() || value.empty()) {
        out << value.dump(-1, ' ', ascii, Json::error_handler_t::replace);
        return;
    }
    const bool lines = depth < 3 || (value.is_array() && value[0].is_object());
    const auto margin = [](int level) {
        return '\n' + std::string(2 * static_cast<std::size_t>(level), ' ');
    };
    out << (value.is_object() ? '{' : '[');
    bool first = true;
    for (const auto& item : value.items()) {
        out << (first ? "" : (lines ? "," : ", ")) << (lines ? margin(depth + 1) : "");
        if (value.is_object()) {
            lay_out(out, item.key(), depth, ascii);
            out << ": ";
        }
        lay_out(out, item.value(), depth + 1, ascii);
        first = false;
    }
    out << (lines ? margin(depth) : "") << (value.is_object() ? '}' : ']');
}

}  // namespace

void init(const Arguments& arguments) {
    const std::filesystem::path file = arguments.out;
    hgnn::DraftOptions options{
        .target = arguments.target, .horizon = arguments.horizon, .ask = arguments.ask};
    if (!file.empty()) {
        hgnn::tools::require<hgnn::FileError>(!std::filesystem::exists(file), "will not replace ",
                                              arguments.out, ", which may hold your edits");
        hgnn::tools::require_writable(file);
        options.folder = std::filesystem::absolute(file).parent_path();
    }
    const hgnn::ManifestDraft draft = hgnn::draft_manifest(arguments.dataset, options);
    for (const std::string& reason : draft.reasons) {
        std::cerr << printable(arguments.with_flags(reason)) << '\n';
    }
    const auto write = [&](std::ostream& out) {
        // A terminal obeys some characters beyond ASCII.
        lay_out(out, draft.manifest, 0, file.empty() && isatty(STDOUT_FILENO) != 0);
        out << '\n';
    };
    if (file.empty()) {
        write(std::cout);
    } else {
        hgnn::tools::write_file(file, write);
    }
}

}  // namespace cli
