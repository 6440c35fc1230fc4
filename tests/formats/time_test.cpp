#include "hgnn/formats/time.hpp"

#include "hgnn/tables/date_format.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;

constexpr Time fourth_of_march = 1'583'280'000;  // 2020

TEST_CASE("ISO dates and times are read, with or without a zone") {
    CHECK(tools::parse_time("1970-01-01") == 0);
    CHECK(tools::parse_time("1950-05-20") == -619'142'400);
    CHECK(tools::parse_time("2020-03-04") == fourth_of_march);
    CHECK(tools::parse_time("2020-03-04 05:06") == fourth_of_march + 18'360);
    CHECK(tools::parse_time("2020-03-04T05:06:07.25Z") == fourth_of_march + 18'367.25);
    CHECK(tools::parse_time("2020-03-04T05:30:00+05:30") == fourth_of_march);
    CHECK(tools::parse_time("2020-03-03 16:00:00-08") == fourth_of_march);
    CHECK(tools::parse_time("2020-03-03 24:00:00 UTC") == fourth_of_march);
    for (const char* text :
         {"", "2020", "20200304", "2021-02-29", "2020-13-01", "2020-03-04T", "2020-03-04T25:00",
          "2020-03-04 05:60", "2020-03-04x", "2020-03-04 05:06:07.", "2020-03-04 05:06+5"}) {
        INFO(text);
        CHECK(!tools::parse_time(text));
    }
}

TEST_CASE("a time is written as it is read") {
    for (const char* text : {"2020-02-29", "0001-01-01", "1969-12-31T23:59:59.5Z",
                             "2020-03-04T05:06:07Z", "2020-03-04T00:00:00.001Z"}) {
        CHECK(tools::format_time(tools::parse_time(text).value_or(0), true) == text);
    }
    CHECK(tools::format_time(1'000'000, false) == "1000000");
    CHECK(tools::format_time(2.5, false) == "2.5");
    CHECK(tools::format_time(never, true) == "inf");
}

TEST_CASE("dates are read in a stated format") {
    CHECK(detail::parse_date("20200304", "%Y%m%d") == fourth_of_march);
    CHECK(!detail::parse_date("2020034", "%Y%m%d"));
    CHECK(detail::parse_date("1583280000500", "unix_ms") == fourth_of_march + 0.5);
    CHECK(detail::parse_date("3/4/20 12:30 AM", "%m/%d/%y") == fourth_of_march + 1800);
    CHECK(detail::parse_date("Wed, 4 March 2020 01.00 pm", "%a, %d %B %Y %I.%M %p") ==
          fourth_of_march + 13 * 3600);
    CHECK(!detail::is_date_format("DD/MM/YYYY"));
    CHECK(!detail::is_date_format("%Y%"));
}

}  // namespace
}  // namespace testing
