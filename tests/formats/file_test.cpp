#include "hgnn/formats/file.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

namespace fs = std::filesystem;

TEST_CASE("a file is written through symbolic links, and keeps its permissions") {
    const TemporaryFolder folder;
    fs::create_directory(folder / "sub");
    fs::create_symlink("../target", folder / "sub/inner");
    fs::create_symlink("sub/inner", folder / "outer");
    tools::write_bytes(folder / "outer", "first");
    CHECK(tools::read_file(folder / "target") == "first");
    const auto only_mine = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(folder / "target", only_mine);
    tools::write_bytes(folder / "outer", "second");
    CHECK(tools::read_file(folder / "target") == "second");
    CHECK(fs::status(folder / "target").permissions() == only_mine);
    CHECK((fs::is_symlink(folder / "outer") && fs::is_symlink(folder / "sub/inner")));

    fs::create_symlink("loop", folder / "loop");
    CHECK_FAILS(FileError, "form a loop", tools::write_bytes(folder / "loop", ""));
    CHECK_FAILS(FileError, "it is a folder", tools::require_writable(folder / "sub"));
    CHECK_FAILS(FileError, "cannot write", tools::require_writable(folder / "absent/file"));
}

TEST_CASE("the next write takes over the draft that a kill left") {
    const TemporaryFolder folder;
    const auto draft = folder.write("file.hgnn-draft", "a longer, unfinished text");
    tools::write_bytes(folder / "file", "whole");
    CHECK(tools::read_file(folder / "file") == "whole");
    CHECK_FALSE(fs::exists(draft));
}

TEST_CASE("numbers read alike with every standard library") {
    CHECK(tools::parse<double>("-1.5e2") == -150);
    CHECK(tools::parse<double>(".1") == 0.1);
    CHECK(tools::parse<double>("5e-324") == std::numeric_limits<double>::denorm_min());
    CHECK(tools::parse<double>("inf") == std::numeric_limits<double>::infinity());
    for (const char* text : {"", "+1", " 1", "1 ", "0x10", "1,5", "1e", "1e999", "1e-999", "-"}) {
        INFO(text);
        CHECK_FALSE(tools::parse<double>(text).has_value());
    }
}

TEST_CASE("printable text has no control character") {
    CHECK(tools::printable("a\x1b[2J\r\n\x7f\xC2\x9B \xC2\xA3") ==
          "a\\u001b[2J\\u000d\\u000a\\u007f\\u009b \xC2\xA3");
}

}  // namespace
}  // namespace testing
