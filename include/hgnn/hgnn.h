// hgnn for C, and for any language that can call C. Link libhgnn; `pkg-config hgnn` has the flags.
//
// Any threads may use one service at once. All text is UTF-8 and ends with a zero. A call keeps
// none of the pointers that it is given.
#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): this is C

#include "hgnn/formats/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg, performance-enum-size,
// readability-identifier-naming)

/// A saved run, with the tables that it answers about.
typedef struct hgnn_service hgnn_service;

/// After any but HGNN_OK, nothing has changed, and hgnn_error() has the cause.
typedef enum hgnn_status {
    HGNN_OK = 0,
    HGNN_BAD_ARGUMENT = 1,  ///< such as an unknown id, table or key
    HGNN_BAD_DATA = 2,      ///< a table, a row or a run that cannot be read
    HGNN_BAD_FILE = 3,      ///< a file or a database that cannot be reached or written
    HGNN_PAST_LIMIT = 4,    ///< a stated limit, or the memory
    HGNN_FAILED = 5
} hgnn_status;

/// A record batch of the Arrow C data interface. It stays the caller's to release.
typedef struct hgnn_table {
    const char* name;
    const struct ArrowSchema* schema;
    const struct ArrowArray* array;
} hgnn_table;

const char* hgnn_version(void);

/// The cause of this thread's last failure. It lasts until the thread's next one.
const char* hgnn_error(void);

/// `run` is a run's folder. `tables` is what `hgnn predict` takes: a manifest, or for a question a
/// folder or a database. `journal` is a file that keeps appended rows for the next start, or null.
hgnn_status hgnn_open(const char* run, const char* tables, const char* journal,
                      hgnn_service** service);

/// The same for tables in memory. `manifest` is the text of one whose "file"s are their names, or
/// null for a run of a question.
hgnn_status hgnn_open_arrow(const char* run, const char* manifest, const hgnn_table* tables,
                            size_t count, const char* journal, hgnn_service** service);

/// No other call on the service may be under way. It takes null too.
void hgnn_close(hgnn_service* service);

/// The name of one of the numbers that hgnn_predict gives: a class, or "value", "p10", "p50" or
/// "p90". It is null past the last, and is freed with hgnn_free.
hgnn_status hgnn_output_name(const hgnn_service* service, size_t place, char** name);

/// Answers for one id, as of `at` or, if that is null, just after the last row. It sets `count` to
/// the number of outputs, and writes them if `capacity` is enough.
hgnn_status hgnn_predict(const hgnn_service* service, const char* id, const char* at,
                         double* outputs, size_t capacity, size_t* count);

/// `what` is "predict", "recommend", "explain" or "rows". The request and the answer are the JSON
/// of `hgnn serve`. Free the answer with hgnn_free.
hgnn_status hgnn_request(hgnn_service* service, const char* what, const char* request,
                         char** answer);

/// Appends the rows of all these tables, or none. A `key` that has come before adds nothing; it may
/// be null.
hgnn_status hgnn_append_arrow(hgnn_service* service, const hgnn_table* tables, size_t count,
                              const char* key);

/// Goes on with the run in this folder, while other threads' calls are answered.
hgnn_status hgnn_replace_run(hgnn_service* service, const char* run);

void hgnn_free(char* text);

// NOLINTEND(modernize-use-using, modernize-redundant-void-arg, performance-enum-size,
// readability-identifier-naming)

#ifdef __cplusplus
}
#endif
