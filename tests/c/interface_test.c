// The C interface, from C. Usage: interface_test FOLDER_OF_THE_V2_FIXTURES
#include <hgnn/hgnn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int holds, int line) {
    if (!holds) {
        (void)fprintf(stderr, "line %d fails; the last error: %s\n", line, hgnn_error());
        exit(1);
    }
}
#define CHECK(condition) check(condition, __LINE__)

static void keep_schema(struct ArrowSchema* schema) { schema->release = NULL; }
static void keep_array(struct ArrowArray* array) { array->release = NULL; }

/// The second and third of three visits. The last has no amount.
static void append_arrow(hgnn_service* service, const char* key) {
    static const int32_t user_ends[] = {0, 2, 5, 8};
    static const int32_t item_ends[] = {0, 2, 4};
    static const int8_t item_codes[] = {0, 1, 0};
    static const int64_t days[] = {0, 51, 52};
    static const double amounts[] = {0, 2.5, 999};
    static const uint8_t has_amount = 3;
    const void* buffers[][3] = {
        {NULL, user_ends, "u0newnew"}, {NULL, item_codes},        {NULL, days},
        {&has_amount, amounts},        {NULL, item_ends, "i1i2"}, {NULL}};
    struct ArrowSchema schemas[] = {{.format = "u", .name = "user"},
                                    {.format = "c", .name = "item"},
                                    {.format = "l", .name = "day"},
                                    {.format = "g", .name = "amount"},
                                    {.format = "u"}};
    struct ArrowArray arrays[5];
    struct ArrowSchema* schema_children[4];
    struct ArrowArray* array_children[4];
    for (int n = 0; n < 5; ++n) {
        arrays[n] = (struct ArrowArray){.length = n < 4 ? 3 : 2,
                                        .null_count = n == 3,
                                        .n_buffers = n % 4 == 0 ? 3 : 2,
                                        .buffers = buffers[n]};
    }
    for (int n = 0; n < 4; ++n) {
        schema_children[n] = &schemas[n];
        array_children[n] = &arrays[n];
    }
    schemas[1].dictionary = &schemas[4];
    arrays[1].dictionary = &arrays[4];
    const struct ArrowSchema schema = {
        .format = "+s", .n_children = 4, .children = schema_children, .release = keep_schema};
    const struct ArrowArray array = {.length = 2,
                                     .offset = 1,
                                     .n_buffers = 1,
                                     .buffers = buffers[5],
                                     .n_children = 4,
                                     .children = array_children,
                                     .release = keep_array};
    const hgnn_table table = {"visits", &schema, &array};
    CHECK(hgnn_append_arrow(service, &table, 1, key) == HGNN_OK);
    CHECK(schema.release != NULL && array.release != NULL);
    schemas[2].format = "+l";
    CHECK(hgnn_append_arrow(service, &table, 1, NULL) == HGNN_BAD_DATA &&
          strstr(hgnn_error(), "'day'") != NULL);
}

int main(int count, char** arguments) {
    char run[4096];
    char tables[4096];
    CHECK(count == 2);
    (void)snprintf(run, sizeof run, "%s/forecasts", arguments[1]);
    (void)snprintf(tables, sizeof tables, "%s/data/forecasts.json", arguments[1]);
    hgnn_service* one = NULL;
    hgnn_service* other = NULL;
    CHECK(hgnn_open(run, "nowhere.json", NULL, &one) == HGNN_BAD_FILE && one == NULL);
    CHECK(hgnn_open(NULL, tables, NULL, &one) == HGNN_BAD_ARGUMENT);
    CHECK(hgnn_open(run, tables, NULL, &one) == HGNN_OK &&
          hgnn_open(run, tables, NULL, &other) == HGNN_OK);

    double first[2];
    double second[2];
    size_t outputs = 0;
    char* text = NULL;
    CHECK(hgnn_predict(one, "new", NULL, first, 2, &outputs) == HGNN_BAD_ARGUMENT &&
          strstr(hgnn_error(), "'new'") != NULL);
    CHECK(hgnn_predict(one, "u1", NULL, first, 1, &outputs) == HGNN_BAD_ARGUMENT && outputs == 2);
    CHECK(hgnn_output_name(one, 1, &text) == HGNN_OK && text != NULL);
    hgnn_free(text);
    CHECK(hgnn_output_name(one, 2, &text) == HGNN_OK && text == NULL);
    CHECK(hgnn_request(one, "predict", "[", &text) == HGNN_BAD_DATA && text == NULL);

    append_arrow(one, "once");
    append_arrow(one, "once");
    CHECK(hgnn_request(other, "rows",
                       "{\"table\": \"visits\", \"rows\": [{\"user\": \"new\", \"item\": \"i2\", "
                       "\"day\": 51, \"amount\": 2.5},"
                       "{\"user\": \"new\", \"item\": \"i1\", \"day\": 52}]}",
                       &text) == HGNN_OK);
    CHECK(strcmp(text, "{\"rows\":2,\"repeated\":false}") == 0);
    hgnn_free(text);
    CHECK(hgnn_replace_run(other, run) == HGNN_OK);
    CHECK(hgnn_predict(one, "new", "60", first, 2, &outputs) == HGNN_OK);
    CHECK(hgnn_predict(other, "new", "60", second, 2, &outputs) == HGNN_OK);
    CHECK(first[0] == second[0] && first[0] > 0 && first[0] + first[1] > 0.999 &&
          first[0] + first[1] < 1.001);
    hgnn_close(one);
    hgnn_close(other);
    hgnn_close(NULL);
    return 0;
}
