#include "hgnn/formats/program_file.hpp"

#include "hgnn/opt/solve_pdhg.hpp"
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
        const auto [program, notes] = read_program_file(file);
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
        return solve_pdhg(read_program_file(file).program).objective.value();
    };
    CHECK_THAT(optimum("", "-2d1", "1.5D+02"), near(-3000, 1e-2));
    CHECK_THAT(optimum("*SENSE:Maximize\n", "3", "+4"), near(12, 1e-4));
    CHECK_THAT(optimum("OBJSENSE\n MAX\n", "3", "4"), near(12, 1e-4));
    CHECK_FAILS(DataError, ":6: '-3,5' is not a number", optimum("", "-3,5", "4"));
    CHECK_FAILS(DataError, ":8: '4x' is not a number", optimum("", "-3", "4x"));
}

Program from_lp(const std::string& text) { return parse_program(text, ProgramFormat::lp).program; }
Program from_mps(const std::string& text) {
    return parse_program(text, ProgramFormat::mps).program;
}

bool is_same_program(const Program& a, const Program& b) {
    const auto same_bits = [](const Vector& x, const Vector& y) {
        return std::ranges::equal(
            x, y, [](double u, double v) { return u == v && std::signbit(u) == std::signbit(v); });
    };
    const ProgramTerms& s = a.terms();
    const ProgramTerms& t = b.terms();
    return a.matrix() == b.matrix() && s.sense == t.sense && s.constant == t.constant &&
           same_bits(s.objective, t.objective) && same_bits(s.lower, t.lower) &&
           same_bits(s.upper, t.upper) && same_bits(s.row_lower, t.row_lower) &&
           same_bits(s.row_upper, t.row_upper) && s.integer == t.integer &&
           s.variable_names == t.variable_names && s.row_names == t.row_names;
}

Program awkward_program(Random& random) {
    const std::vector<std::string> names{
        "Obj", "obj",   "a-b",        "a b",          "a_b",      "x[1, 2]", "end",
        "RHS", "*star", "$d",         "12",           "e5",       "inf",     "st",
        "50%", "a:b",   "two\nlines", "café\xC2\xA0", "'MARKER'", "side",    std::string(300, 'n')};
    const auto number = [&] {
        return random.below(6) == 0 ? -0.0 : random.normal() * std::pow(10, random.below(24) - 12);
    };
    const auto fill = [&](Index count, Vector& lower, Vector& upper,
                          std::vector<std::string>& list) {
        lower.resize(count);
        upper.resize(count);
        for (Index n = 0; n < count; ++n) {
            const double one = number();
            const double other = random.below(5) == 0 ? one : number();
            lower[n] = random.below(4) == 0 ? -infinity : std::min(one, other);
            upper[n] =
                std::array{infinity, 3e25, std::max(one, other)}[std::min(random.below(6), 2)];
            list.push_back(names[random.below(names.size())]);
        }
    };
    const Index rows = random.below(6);
    const Index columns = 1 + random.below(6);
    ProgramTerms terms{.sense = random.below(2) == 0 ? Sense::minimize : Sense::maximize,
                       .objective = Vector::NullaryExpr(columns, number),
                       .constant = number()};
    fill(rows, terms.row_lower, terms.row_upper, terms.row_names);
    fill(columns, terms.lower, terms.upper, terms.variable_names);
    for (Index i = 0; i < columns; ++i) {
        terms.integer.push_back(random.below(2) == 0);
    }
    const Matrix<double> a = Matrix<double>::NullaryExpr(
        rows, columns, [&] { return random.below(2) == 0 ? number() : 0; });
    return {a, terms};
}

TEST_CASE("a program that was written reads back, bit for bit and with any names") {
    Random random(1);
    for (int n = 0; n < 150; ++n) {
        const Program program = awkward_program(random);
        for (const ProgramFormat format : {ProgramFormat::mps, ProgramFormat::lp}) {
            const std::string text = program_text(program, format);
            INFO(text);
            REQUIRE(is_same_program(parse_program(text, format).program, program));
        }
    }
    const TemporaryFolder folder;
    write_program_file(folder / "a.lp", small_lp());
    CHECK(is_same_program(read_program_file(folder / "a.lp").program, small_lp()));
    CHECK_FAILS(FileError, "cannot write", write_program_file(folder / "no/a.lp", small_lp()));
    CHECK_FAILS(
        ArgumentError, "count as infinite",
        write_program_file(folder / "a.lp", {Matrix<double>(0, 1), {.lower = filled(1, 1e21)}}));
}

TEST_CASE("a hint that an edit has outdated is only a comment") {
    const std::string hint = "\\ hgnn: row s continues r\n";
    CHECK(from_lp("min\n x\nst\nr: x >= 1\n" + hint + "s: x <= 2\nend").rows() == 1);
    CHECK(from_lp("min\n x\nst\nr: x >= 1\n" + hint + "s: 2 x <= 2\nend").rows() == 2);
    CHECK(from_lp("\\ hgnn: row r upper 1.3\nmin\n x\nst\nr: x <= 2\nend").terms().row_upper[0] ==
          2);
}

TEST_CASE("free MPS means the same with any indent, gaps and lengths of names") {
    for (const std::size_t indent : {0U, 1U, 2U, 4U, 14U}) {
        for (const std::size_t gap : {1U, 2U, 3U, 9U}) {
            for (const std::size_t length : {1U, 3U, 6U, 8U, 12U}) {
                std::string text;
                for (const char c : std::string_view(
                         "NAME t\nROWS\n>N COST\n>L a\n>L b\nCOLUMNS\n>x COST -3 a 1\n>x b 2\n"
                         ">y COST -2 a 1\n>y b 1\nRHS\n>RHS a 8 b 10\nBOUNDS\n>UP S x 1.5\n")) {
                    text.append(c == '>'   ? indent
                                : c == ' ' ? gap
                                : c >= 'a' ? length
                                           : 1,
                                c == '>' ? ' ' : c);
                }
                INFO(text);
                const Program program = from_mps(text + "ENDATA");
                REQUIRE(dense(program.matrix()) == Matrix<double>{{1, 1}, {2, 1}});
                REQUIRE(program.terms().objective == vector_of({-3, -2}));
                REQUIRE(program.terms().row_upper == vector_of({8, 10}));
                REQUIRE(program.terms().upper == vector_of({1.5, infinity}));
            }
        }
    }
}

TEST_CASE("fixed MPS may have spaces in its names, and blank fields") {
    const Program program = from_mps(
        "NAME\nROWS\n N  cost\n L  row 1\n G  row_1\nCOLUMNS\n"
        "    x 1       cost      2              row 1     3\n"
        "              row_1     4\nRHS\n              row 1     5\n"
        "BOUNDS\n UP my set    x 1       6\nENDATA\n");
    CHECK(program.terms().variable_names[0] == "x_1");
    CHECK(program.terms().row_names == std::vector<std::string>{"row 1", "row_1"});
    CHECK(dense(program.matrix()) == Matrix<double>{{3}, {4}});
    CHECK((program.terms().row_upper[0] == 5 && program.terms().upper[0] == 6));
}

constexpr const char* mps_start =
    "ROWS\n N c\n L l\n G g\n E up\n E down\nCOLUMNS\n m 'MARKER' 'INTORG'\n b l 1\n i l 1\n"
    " m 'MARKER' 'INTEND'\n x c 1 g 1\n";  // 12 lines

TEST_CASE("ranges, bounds and the objective's side have the meanings of MPS") {
    const ProgramTerms terms =
        from_mps(std::string("OBJSENSE\n max\n") + mps_start +
                 "RHS\n l 5 g 5 up 5\n down 5 c 7\nRANGES\n r l -2 g -2\n r up 2 down -2\n"
                 "bounds\n LO i 2\n UP x -1\n MI x\nENDATA")
            .terms();
    CHECK(terms.row_lower == vector_of({3, 5, 5, 3}));
    CHECK(terms.row_upper == vector_of({5, 7, 7, 5}));
    CHECK(terms.lower == vector_of({0, 2, -infinity}));
    CHECK(terms.upper == vector_of({1, infinity, -1}));
    CHECK((terms.constant == -7 && terms.sense == Sense::maximize));
}

TEST_CASE("nothing in an MPS file is dropped in silence") {
    const auto read = [](const std::string& rest) {
        return parse_program(mps_start + rest + "\nENDATA\n", ProgramFormat::mps);
    };
    for (const auto& [rest, cause] : std::vector<std::pair<const char*, const char*>>{
             {" x labor 1", ":13: ROWS has no row 'labor'"},
             {" x l", ":13: a line of COLUMNS"},
             {" x c 2", ":13: 'x' has a second cost"},
             {" b g 1", ":13: 'b' stands both within and outside"},
             {" y l inf", ":13: a coefficient must be finite"},
             {"RHS\n s labor 1", ":14: ROWS has no row"},
             {"RHS\n s l 1\n s l 2", ":15: RHS gives 'l' both 1 and 2"},
             {"RHS\n s l 1\n t g 2", ":15: some solvers ignore the second set 't'"},
             {"RHS\n s g 1e30", ":14: 'g' would have to be infinite"},
             {"BOUNDS\n UP s z 1", ":14: COLUMNS has no variable 'z'"},
             {"BOUNDS\n UP s x -1", ":14: 'x' has a negative upper bound"},
             {"BOUNDS\n UP s x 4\n FR s x", ":15: FR contradicts"},
             {"BOUNDS\n XX s x 1", ":14: a line of BOUNDS"},
             {"QUADOBJ\n x x 1", ":14: here is an entry of QUADOBJ"},
             {"ENDATA\nQUADOBJ", ":14: another section follows"}}) {
        CHECK_FAILS(DataError, cause, read(rest));
    }
    const auto [twice, notes] = read(" x g 2\nRHS\n s l 1\n t l 2\nROWS\n N free");
    CHECK((twice.matrix().at(1, 2) == 3 && twice.terms().row_upper[0] == 1));
    CHECK_THAT(detail::join(notes), has("line 13: 'x' is in 'g' twice") &&
                                        has("line 16: the set 't'") && has("free row 'free'"));
    CHECK_FAILS(DataError, ":3: a line of ROWS", from_mps("ROWS\n N c\n L"));
}

TEST_CASE("a keyword of the LP format may name a variable") {
    const Program program = from_lp(
        "Minimize\n cost: 4 buy + 10 + 3 gen\nSubject To\n demand: buy + gen >= 10\n"
        " shift: end - gen >= 1\n end + bin[0,-1] <= 7\nBounds\n 0 <= gen <= 6\n end free\n"
        "Generals\n gen end\nEnd\n");
    CHECK(program.terms().variable_names ==
          std::vector<std::string>{"buy", "gen", "end", "bin[0,-1]"});
    CHECK(dense(program.matrix()) == Matrix<double>{{1, 1, 0, 0}, {0, -1, 1, 0}, {0, 0, 1, 1}});
    CHECK(program.terms().integer == std::vector{false, true, true, false});
    CHECK((program.terms().upper[1] == 6 && program.terms().lower[2] == -infinity));
    CHECK(program.objective(filled(4, 1)) == 17);
}

TEST_CASE("an LP file may be laid out in any way") {
    const Program usual = from_lp(
        "Maximize\n 2 x + y\nSubject To\n c: x + y <= 4\n d: x >= -1\nBounds\n -5 <= x <= 3\nEnd");
    for (const char* text :
         {"max 2x+y st c:x+y=<4 d:x>-1 bounds -5<=x<=3 end",
          "MAXIMUM\rx + y + x\rsuch that\rc : 1 + x + y <= 5\rd: -1 <= x\rBOUND\r3 >= x >= -5\rEND",
          "max\nobj: \\ why\n2\nx\n- -\ny\ns.t.\nc:\nx + y\n<=\n4\nd: 1e30 >= x >= -1\nbounds\nx "
          "<= 3\nx >= -5\nend"}) {
        INFO(text);
        CHECK(is_same_program(from_lp(text), usual));
    }
}

TEST_CASE("what is ambiguous in an LP file is refused with its line") {
    for (const auto& [rest, cause] : std::vector<std::pair<const char*, const char*>>{
             {"x <= 2,5", ":4: '2,5' is not a number"},
             {"x >= 2 - gen\n-x <= 4", ":4: a constraint has its variables on the left"},
             {"x gen >= 1", ":4: this line has 'gen'"},
             {"1 <= x >= 2", ":4: a range has"},
             {"c: x = 1 -> gen >= 2", "conditional constraint"},
             {"s: S1:: x:1", "special ordered set"},
             {"x[1 >= 1", ":4: the name 'x[1' does not close"},
             {"Binaries\nx\ngen\nx", ":6: 'gen' may be the variable or a heading"},
             {"End\nx >= 1", ":5: the program goes on after End"},
             {"Maximize\nx", ":4: 'Maximize' comes too late"}}) {
        CHECK_FAILS(DataError, cause,
                    from_lp(detail::concat("min\nx + 2 gen\nst\n", rest, "\nEnd")));
    }
}

TEST_CASE("what only looks like arithmetic in an LP file is noted") {
    const auto [program, notes] = parse_program(
        "max\n3\xC2\xA0x + 2 (y + x/2 + y;\nst\nx + y <= 1e+400\nend", ProgramFormat::lp);
    CHECK(program.terms().variable_names == std::vector<std::string>{"x", "(y", "x/2", "y;", "y"});
    CHECK(program.terms().row_upper[0] == infinity);
    CHECK(notes.size() == 3);
    CHECK_THAT(notes.at(1), has("'x/2' is a variable of its own"));
}

TEST_CASE("crossed bounds make a program infeasible, with a proof") {
    for (const char* rest : {"Bounds\n5 <= x <= 3", "x: 5 <= x + y <= 3", "Bounds\nx <= -1"}) {
        const auto [program, notes] = parse_program(
            detail::concat("min\nx + y\nst\nx + y >= 1\n", rest, "\nEnd"), ProgramFormat::lp);
        CHECK_THAT(notes.at(0), has("'x' must lie between"));
        const LpResult result = solve_pdhg(program);
        REQUIRE(result.status == Status::infeasible);
        CHECK(proves_infeasible(program, result.certificate));
    }
}

TEST_CASE("a file that is no linear program is refused with the cause") {
    const TemporaryFolder folder;
    const auto read = [&](const char* name, std::string_view text) {
        return read_program_file(folder.write(name, text));
    };
    CHECK_FAILS(FileError, "cannot read", read_program_file(folder / "absent.mps"));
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
            CHECK_FAILS(DataError, "semi-continuous or", read_program_file(known["path"]));
            continue;
        }
        const Program program = read_program_file(known["path"]).program;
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

TEST_CASE("PDHG solves Netlib, and proves most of the programs that have no optimum", "[data]") {
    SKIP_WITHOUT_DATA();
    const ScopedThreads one(1);
    const PdhgOptions options{.limits = {.iterations = 250'000, .seconds = infinity}};
    int solved = 0;
    for (Known known : known_programs("netlib/")) {
        INFO(known["file"]);
        const LpResult result = solve_pdhg(read_program_file(known["path"]).program, options);
        if (result.status != Status::limit) {
            CHECK_THAT(result.objective.value() / std::stod(known["highs_objective"]),
                       near(1, 1e-4));
            ++solved;
        }
    }
    CHECK(solved >= 20);
    int proved = 0;
    for (Known known : known_programs("infeasible_unbounded/")) {
        INFO(known["file"]);
        const LpResult result = solve_pdhg(read_program_file(known["path"]).program, options);
        if (result.status != Status::limit) {
            CHECK(name_of(result.status) == known["published"]);
            ++proved;
        }
    }
    CHECK(proved >= 5);
}

}  // namespace
}  // namespace testing
