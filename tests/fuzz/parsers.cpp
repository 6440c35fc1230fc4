// A libFuzzer target for every parser in the library. The first byte of an input picks the parser,
// and lines of "%%" divide the rest into files. Anything but a result or an hgnn::Error is a fault.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "hgnn/data/draft_manifest.hpp"
#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/formats/dimacs.hpp"
#include "hgnn/formats/graph6.hpp"
#include "hgnn/formats/program_file.hpp"
#include "hgnn/relations/relation_paths.hpp"
#include "hgnn/tables/date_format.hpp"

namespace fuzz {

using namespace hgnn;

std::string_view next_part(std::string_view& input) {
    const std::string_view part = input.substr(0, input.find("\n%%\n"));
    input.remove_prefix(std::min(part.size() + 4, input.size()));
    return part;
}

/// Writes the next part of `input` to a file in the working folder.
std::filesystem::path next_file(std::string_view& input, const std::filesystem::path& name) {
    std::filesystem::create_directories(name.parent_path());
    std::ofstream(name, std::ios::binary) << next_part(input);
    return name;
}

/// The manifest's tables are in memory, so that it reaches no file on the disk.
void manifest(std::string_view input) {
    MemoryFiles files;
    for (const char* name : {"m.json", "t", "t2", "t.gz", "t.npy"}) {
        files[name] = std::string(next_part(input));
    }
    load_dataset("m.json", {.files = &files});
}

void database(std::string_view input) {
    const MemoryFiles files{{"d", std::string(input)}};
    detail::Table rows({{"d"}, {}, "t", detail::Storage(&files)}, {"a", "b"});
    for (int row = 0; row < 100 && rows.next(); ++row) {
    }
}

void draft(std::string_view input) {
    for (const char* name : {"draft/a.csv", "draft/b_c.txt", "draft/d-1.tsv", "draft/d-2.tsv"}) {
        next_file(input, name);
    }
    const ManifestDraft drafted = draft_manifest("draft", {"a.y", "."});
    std::ofstream("draft.json") << drafted.manifest;
    load_dataset("draft.json");
}

/// A question, and the two tables that it is about.
void question(std::string_view input) {
    const std::string ask(next_part(input));
    const MemoryFiles files{{"a", std::string(next_part(input))}, {"b", std::string(input)}};
    load_dataset("tables", {.files = &files, .ask = ask});
}

void table(std::string_view input, bool header) {
    detail::Table rows(std::string(input), "t.csv", {header ? "a" : "1", header ? "b" : "2"},
                       {.header = header});
    std::array readers = {rows.number_reader(), detail::NumberReader({{"t.csv"}}, true, ','),
                          detail::NumberReader({{"t.csv"}}, false, '.')};
    while (rows.next()) {
        for (auto& numbers : readers) {
            numbers.read(rows[1], rows.line());
        }
    }
    readers[0].finish();
}

/// What was read must also come back from both formats.
void program(std::string_view input, ProgramFormat format) {
    const Program read = parse_program(std::string(input), format).program;
    const std::string text = program_text(read, ProgramFormat::mps);
    for (const ProgramFormat via : {ProgramFormat::mps, ProgramFormat::lp}) {
        try {
            if (program_text(parse_program(program_text(read, via), via).program,
                             ProgramFormat::mps) != text) {
                std::abort();
            }
        } catch (const Error&) {
            std::abort();
        }
    }
}

void parse(char kind, std::string_view input) {
    if (kind == 't' || kind == 'T') {
        table(input, kind == 'T');
    } else if (kind == 'M') {
        manifest(input);
    } else if (kind == 'A') {
        question(input);
    } else if (kind == 'B') {
        database(input);
    } else if (kind == 'Z') {
        detail::gunzip(input, "f.gz", 1U << 20U);
    } else if (kind == 'K') {
        const MemoryFiles files{{"kg/train.txt", std::string(next_part(input))},
                                {"kg/test.txt", std::string(input)}};
        load_dataset("kg", {.files = &files});
    } else if (kind == 'I') {
        draft(input);
    } else if (kind == 'H') {
        for (const char* name : {"hgb/node.dat", "hgb/link.dat", "hgb/label.dat",
                                 "hgb/label.dat.test", "hgb/info.dat"}) {
            next_file(input, name);
        }
        load_dataset("hgb");
    } else if (kind >= '0' && kind <= '2') {
        const auto source = detail::published_datasets()[kind - '0'];
        next_file(input, std::filesystem::path("just") / source.edge_file);
        next_file(input, std::filesystem::path("just") / source.label_file);
        load_dataset(std::string(source.name), {.data_dir = "."});
    } else if (kind == 'N') {
        detail::parse_npy<float>(input, "f.npy");
    } else if (kind == 'S') {
        const detail::TensorFile file(std::string(input), "f.safetensors");
        for (const std::string& name : file.names()) {
            static_cast<void>(file.matrix<float>(name));
        }
    } else if (kind == 'G') {
        parse_graph6(std::string(input));
    } else if (kind == 'D') {
        std::vector<std::string> notes;
        parse_dimacs(std::string(input), "graph", notes);
    } else if (kind == 'L' || kind == 'Q') {
        program(input, kind == 'L' ? ProgramFormat::lp : ProgramFormat::mps);
    } else if (kind == 'U') {
        for (const char* part : {"A", "graph_indicator", "graph_labels", "node_labels",
                                 "node_attributes", "edge_labels"}) {
            next_file(input, detail::concat("tu/T_", part, ".txt"));
        }
        read_tu("tu", {.edge_labels = true, .attributes = true});
    } else if (kind == 'W') {
        const std::string_view format = next_part(input);
        detail::is_date_format(format);
        detail::DateFormatFinder().add(input);
        if (const auto time = detail::parse_date(input, format)) {
            tools::format_time(*time, true);
        }
    } else if (kind == 'P') {
        GraphBuilder builder;
        builder.add_edge_type("w", "a", "b");
        named_paths(builder.schema(), {std::string(input)});
    }
}

}  // namespace fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    if (const std::string_view input(reinterpret_cast<const char*>(data), size); !input.empty()) {
        fuzz::parse(input[0], input.substr(1));
    }
    return 0;
} catch (const hgnn::Error&) {
    return 0;
}
