#include "hgnn/opt/solve_pdhg.hpp"
#include "hgnn/scip/files.hpp"
#include "support/optima.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

constexpr const char* diet =
    "Minimize\n obj: 2 oats + 3 milk + 4\nSubject To\n energy: oats + 1e-12 milk >= 2\n"
    "Bounds\n milk <= 3\nGenerals\n milk\nEnd\n";

TEST_CASE("an LP file is read with its order, constant and tiny entries, however it was saved") {
    const TemporaryFolder folder;
    std::string windows = "\xEF\xBB\xBF";
    for (const char c : std::string_view(diet)) {
        windows += c == '\n' ? "\r\n" : std::string(1, c);
    }
    for (const auto& file : {folder.write("a.lp", diet), folder.write("my diet.LP", windows)}) {
        const auto [program, notes] = scip::read_program(file);
        CHECK_THAT(detail::join(notes), has("entries of at most 1e-9: 1."));
        CHECK(program.terms().variable_names == std::vector<std::string>{"oats", "milk"});
        CHECK(program.terms().integer == std::vector{false, true});
        CHECK(program.terms().upper == vector_of({infinity, 3}));
        CHECK(program.objective(vector_of({1, 1})) == 9);
        CHECK(program.matrix().at(0, 1) == 1e-12);
    }
}

TEST_CASE("MPS files keep Fortran's exponents and PuLP's sense") {
    const TemporaryFolder folder;
    const auto optimum = [&](const std::string& head, const std::string& cost,
                             const std::string& side) {
        const auto file =
            folder.write("a.mps", head + "NAME a\nROWS\n N c\n L r\nCOLUMNS\n x c " + cost +
                                      " r 1\nRHS\n b r " + side + "\nENDATA\n");
        return solve_pdhg(scip::read_program(file).program).objective.value();
    };
    CHECK_THAT(optimum("", "-2d1", "1.5D+02"), near(-3000, 1e-2));
    CHECK_THAT(optimum("*SENSE:Maximize\n", "3", "+4"), near(12, 1e-4));
    CHECK_THAT(optimum("OBJSENSE\n MAX\n", "3", "4"), near(12, 1e-4));
    CHECK_FAILS(DataError, ":6: '-3,5' is not a number", optimum("", "-3,5", "4"));
    CHECK_FAILS(DataError, ":8: '4x' is not a number", optimum("", "-3", "4x"));
}

TEST_CASE("a program that was written reads back") {
    const TemporaryFolder folder;
    for (const char* name : {"a.mps", "a.lp"}) {
        scip::write_program(folder / name, small_lp());
        const Program program = scip::read_program(folder / name).program;
        CHECK(program.terms().lower == small_lp().terms().lower);
        CHECK_THAT(*solve_pdhg(program).objective, near(21, 1e-5));
    }
    CHECK_FAILS(FileError, "cannot write", scip::write_program(folder / "no/a.lp", small_lp()));
}

TEST_CASE("a file that is no linear program is refused with the cause") {
    const TemporaryFolder folder;
    const auto read = [&](const char* name, std::string_view text) {
        return scip::read_program(folder.write(name, text));
    };
    CHECK_FAILS(FileError, "cannot read", scip::read_program(folder / "absent.mps"));
    CHECK_FAILS(FileError, "must end in .mps or .lp", read("a.txt", diet));
    CHECK_FAILS(DataError, "no variable", read("a.lp", ""));
    for (const char* text : {"Maximise\n x\nEnd", "max: x;", "Maximize :\n x\nEnd"}) {
        CHECK_FAILS(DataError, ":1: an LP file starts with", read("a.lp", text));
    }
    CHECK_FAILS(DataError, "UTF-16", read("a.lp", std::string("M\0i\0n\0", 6)));
    CHECK_FAILS(DataError, "line", read("a.lp", "Minimize\n x\nSubject To\n x >= >= 1\nEnd\n"));
    CHECK_FAILS(DataError, "line", read("a.mps", "NAME a\nROWS\n N c\nCOLUMNS\n x c 1\n"));
    CHECK_FAILS(DataError, "only linear", read("a.lp", "Minimize\n x + [ x^2 ] / 2\nEnd\n"));
    CHECK_THAT(read("a.lp", "Minimize\n x\nSubject To\n x >= 1\n").notes.at(0), has("cut short"));
}

TEST_CASE("every program of the data folder has its sizes, or is refused", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto all = known_programs("");
    CHECK(all.size() == 73);
    for (Known known : all) {
        INFO(known["file"]);
        if (known["file"].starts_with("format/semi-continuous")) {
            CHECK_FAILS(DataError, "semi-continuous or", scip::read_program(known["path"]));
            continue;
        }
        const Program program = scip::read_program(known["path"]).program;
        // The table's source misreads these two.
        if (known["file"] == "format/silly-names.mps") {
            CHECK(program.variables() == 5);
        } else if (known["file"] == "format/comment.mps") {
            CHECK_THAT(*solve_pdhg(program).objective, near(-4, 1e-5));
        } else {
            CHECK(program.rows() == std::stol(known["rows"]));
            CHECK(program.variables() == std::stol(known["cols"]));
            // The table leaves out entries of at most 1e-9, of which gas11 has 12.
            const Index tiny = known["file"].ends_with("gas11.mps") ? 12 : 0;
            CHECK(program.matrix().entries() == std::stol(known["nonzeros"]) + tiny);
            CHECK(program.integers() == std::stol(known["integers"]));
            CHECK((program.direction() > 0) == (known["sense"] == "min"));
        }
    }
}

TEST_CASE("PDHG solves Netlib, and proves half of the programs that have no optimum", "[data]") {
    SKIP_WITHOUT_DATA();
    const ScopedThreads one(1);
    const PdhgOptions options{.limits = {.iterations = 250'000, .seconds = infinity}};
    int solved = 0;
    for (Known known : known_programs("netlib/")) {
        INFO(known["file"]);
        const LpResult result = solve_pdhg(scip::read_program(known["path"]).program, options);
        if (result.status != Status::limit) {
            CHECK_THAT(result.objective.value() / std::stod(known["highs_objective"]),
                       near(1, 1e-4));
            ++solved;
        }
    }
    CHECK(solved >= 19);
    int proved = 0;
    for (Known known : known_programs("infeasible_unbounded/")) {
        INFO(known["file"]);
        const LpResult result = solve_pdhg(scip::read_program(known["path"]).program, options);
        if (result.status != Status::limit) {
            CHECK(name_of(result.status) == known["published"]);
            ++proved;
        }
    }
    CHECK(proved >= 4);
}

}  // namespace
}  // namespace testing
