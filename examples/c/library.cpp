// libhgnn: the functions of hgnn.h.
#include <algorithm>
#include <concepts>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
#include "hgnn/hgnn.h"
#pragma GCC visibility pop

#include "hgnn/formats/arrow.hpp"
#include "hgnn/live/requests.hpp"

struct hgnn_service {  // NOLINT(readability-identifier-naming)
    hgnn::LiveService live;
};

namespace c_interface {
namespace {

using hgnn::tools::require;

std::string& last_error() {
    thread_local std::string message;
    return message;
}

hgnn_status failed(hgnn_status status, const char* message) noexcept {
    try {
        last_error() = message;
    } catch (const std::bad_alloc&) {
        last_error().clear();
    }
    return status;
}

hgnn_status attempt(const std::invocable auto& call) noexcept {
    try {
        call();
        return HGNN_OK;
    } catch (const hgnn::ArgumentError& error) {
        return failed(HGNN_BAD_ARGUMENT, error.what());
    } catch (const hgnn::DataError& error) {
        return failed(HGNN_BAD_DATA, error.what());
    } catch (const hgnn::FileError& error) {
        return failed(HGNN_BAD_FILE, error.what());
    } catch (const hgnn::LimitError& error) {
        return failed(HGNN_PAST_LIMIT, error.what());
    } catch (const std::bad_alloc&) {
        return failed(HGNN_PAST_LIMIT, "out of memory");
    } catch (const std::exception& error) {
        return failed(HGNN_FAILED, error.what());
    } catch (...) {
        return failed(HGNN_FAILED, "an unknown failure");
    }
}

template <class T>
T* given(T* pointer, const char* name) {
    require(pointer != nullptr, '`', name, "` is null");
    return pointer;
}

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

char* handed_over(const std::string& text) {
    char* copy = new char[text.size() + 1];
    std::memcpy(copy, text.c_str(), text.size() + 1);
    return copy;
}

std::span<const hgnn_table> listed(const hgnn_table* tables, std::size_t count) {
    return {count > 0 ? given(tables, "tables") : nullptr, count};
}

hgnn::ColumnTable frame_of(const hgnn_table& table) {
    return hgnn::arrow_table(*given(table.schema, "schema"), *given(table.array, "array"));
}

}  // namespace
}  // namespace c_interface

using c_interface::attempt;
using c_interface::given;
using c_interface::or_empty;

const char* hgnn_version() { return HGNN_VERSION; }

const char* hgnn_error() { return c_interface::last_error().c_str(); }

hgnn_status hgnn_open(const char* run, const char* tables, const char* journal,
                      hgnn_service** service) {
    return attempt([&] {
        *given(service, "service") = nullptr;
        *service = new hgnn_service{
            {given(run, "run"), given(tables, "tables"), {.journal = or_empty(journal)}}};
    });
}

hgnn_status hgnn_open_arrow(const char* run, const char* manifest, const hgnn_table* tables,
                            size_t count, const char* journal, hgnn_service** service) {
    return attempt([&] {
        *given(service, "service") = nullptr;
        const std::string source = manifest != nullptr ? "(the manifest)" : "(the tables)";
        hgnn::MemoryFiles files;
        if (manifest != nullptr) {
            files[source] = manifest;
        }
        for (const hgnn_table& table : c_interface::listed(tables, count)) {
            hgnn::tools::require(
                files.emplace(given(table.name, "name"), c_interface::frame_of(table)).second,
                "two tables are named '", table.name, "'");
        }
        *service =
            new hgnn_service{{given(run, "run"), source, {{{.files = &files}}, or_empty(journal)}}};
    });
}

void hgnn_close(hgnn_service* service) { delete service; }

hgnn_status hgnn_output_name(const hgnn_service* service, size_t place, char** name) {
    return attempt([&] {
        *given(name, "name") = nullptr;
        std::vector<std::string> names = given(service, "service")->live.now()->run().classes;
        names = names.empty() ? std::vector<std::string>{"value", "p10", "p50", "p90"} : names;
        *name = place < names.size() ? c_interface::handed_over(names[place]) : nullptr;
    });
}

hgnn_status hgnn_predict(const hgnn_service* service, const char* id, const char* at,
                         double* outputs, size_t capacity, size_t* count) {
    return attempt([&] {
        const hgnn::LiveService& live = given(service, "service")->live;
        const auto answer = (at != nullptr ? live.at(at) : live.now())->predict(given(id, "id"));
        std::vector<double> all(answer.probabilities.begin(), answer.probabilities.end());
        for (const auto& number : {answer.value, answer.p10, answer.p50, answer.p90}) {
            all.insert(all.end(), number ? 1 : 0, number.value_or(0));
        }
        *given(count, "count") = all.size();
        hgnn::tools::require(all.size() <= capacity, "the answer has ", all.size(),
                             " outputs, and `capacity` is ", capacity);
        std::ranges::copy(all, given(outputs, "outputs"));
    });
}

hgnn_status hgnn_request(hgnn_service* service, const char* what, const char* request,
                         char** answer) {
    return attempt([&] {
        *given(answer, "answer") = nullptr;
        *answer = c_interface::handed_over(hgnn::answer_request(
            given(service, "service")->live, given(what, "what"), given(request, "request")));
    });
}

hgnn_status hgnn_append_arrow(hgnn_service* service, const hgnn_table* tables, size_t count,
                              const char* key) {
    return attempt([&] {
        std::vector<hgnn::NewRows> batch;
        for (const hgnn_table& table : c_interface::listed(tables, count)) {
            batch.push_back(hgnn::rows_of(given(table.name, "name"), c_interface::frame_of(table)));
        }
        given(service, "service")->live.append(batch, or_empty(key));
    });
}

hgnn_status hgnn_replace_run(hgnn_service* service, const char* run) {
    return attempt(
        [&] { given(service, "service")->live.replace_run(hgnn::Service(given(run, "run"))); });
}

void hgnn_free(char* text) { delete[] text; }  // NOLINT(readability-non-const-parameter)
