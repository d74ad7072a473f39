#include "adapters/torch/schema.h"
#include "base/numbers.h"
#include "fake.h"
#include "layout/catalog.h"

#include <string.h>

static const char *const MALFORMED[] = {
    "[]",
    "{\"fields\": 3, \"enums\": \"x\", \"sizes\": []}",
    "{\"fields\": {\"IMPL_RANK\": [448]}, \"enums\": {\"c10::ScalarType\": {}}}",
    "{\"fields\": {\"IMPL_RANK\": [-8, 64]}, \"sizes\": {\"c10::TensorImpl\": -1}}",
    "{\"fields\": {\"IMPL_RANK\": [\"448\", 64]}, \"sizes\": {\"c10::TensorImpl\": 1e30}}",
};

START_TEST(a_malformed_entry_is_absent) {
  AUTO_JSON json_object *table = json_tokener_parse(MALFORMED[_i]);
  const struct layout *layout = layout_create(request->arena, &torch_framework.schema, table);
  ck_assert_uint_eq(layout->fields[F_IMPL_RANK].bit_size, 0);
  ck_assert_uint_eq(layout->types[T_IMPL].size, 0);
  ck_assert_int_eq(layout_enumerator_value(&layout->types[T_SCALAR_TYPE], "Float"), -1);
}
END_TEST

START_TEST(a_near_fingerprint_finds_no_table) {
  const char *origin;
  struct build_identity identity = {.architecture = test_program->architecture,
                                    .traits = "impl=176 vtable=272"};
  ck_assert_ptr_null(catalog_find(request->arena, &torch_framework.schema, &identity, &origin));
  assert_contains(origin, "no table");
}
END_TEST

START_TEST(a_bit_field_may_straddle_bytes) {
  uint64_t object = fake_put((uint8_t[]){0x80, 0x01}, 2);
  ck_assert_uint_eq(layout_field_read(test_program, (struct layout_field){7, 2}, object), 3);
}
END_TEST

void add_layout_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_malformed_entry_is_absent, 0, COUNT_OF(MALFORMED));
  tcase_add_test(tests, a_near_fingerprint_finds_no_table);
  tcase_add_test(tests, a_bit_field_may_straddle_bytes);
}
