/* The reader's guards, under the sanitizers. That it reads real PyTorch is shown in tests/debugger.
 */
#include "adapters/torch/holders.h"
#include "adapters/torch/impl.h"
#include "base/numbers.h"
#include "fake.h"
#include "layout/build.h"
#include "render/full.h"
#include "render/repr.h"

#include <string.h>

extern const char embedded_tables[];
static const char *const VALUES = "tensor([[0., 1., 2.],\n        [3., 4., 5.]])";

/* False if there are not so many. */
static bool use_table(int number) {
  static struct build build;
  const char *text = embedded_tables;
  while (*text && (!strstr(text, "IMPL_KEYS") || number-- > 0))
    text += strlen(text) + 1;
  AUTO_JSON json_object *table = json_tokener_parse(text);
  build.layout = layout_create(&test_program->lasting, &torch_framework.schema, table);
  *program_memo(test_program, &torch_framework) = &build;
  return *text;
}

static void set(uint64_t object, enum torch_field name, uint64_t value) {
  struct layout_field field = torch_field(test_program, name);
  unsigned char *bytes = fake_at(object);
  for (uint32_t bit = 0, at = field.bit_offset; bit < MIN(field.bit_size, 64); bit++, at++)
    bytes[at / 8] =
        (unsigned char)((bytes[at / 8] & ~(1U << at % 8)) | (value >> bit & 1) << at % 8);
}

static uint64_t value_of(enum torch_type type, const char *name) {
  return (uint64_t)layout_enumerator_value(torch_type(test_program, type), name);
}

static uint64_t key(const char *name) {
  return UINT64_C(1) << (value_of(T_DISPATCH_KEY, name) +
                         (uint64_t)torch_type(test_program, T_BACKEND)->enumerator_count - 2);
}

static uint64_t make_object(const char *mangled, enum torch_type type) {
  uint64_t typeinfo = fake_put((uint64_t[]){0, fake_put(mangled, strlen(mangled) + 1), 0}, 24);
  uint64_t vtable = fake_put((uint64_t[]){0, typeinfo, 0}, 24) + 16;
  uint64_t object = fake_put(NULL, torch_size_of(test_program, type));
  memcpy(fake_at(object), &vtable, sizeof vtable);
  set(object, F_REFCOUNT, 1);
  return object;
}

static uint64_t make_tensor(uint64_t *storage) {
  *storage = make_object("N3c1011StorageImplE", T_STORAGE);
  set(*storage, F_STORAGE_DATA, RAMP(6)->data);
  set(*storage, F_STORAGE_BYTES, 24);
  uint64_t impl = make_object("N3c1010TensorImplE", T_IMPL);
  memcpy(fake_at(torch_address(test_program, impl, F_IMPL_INLINE_DIMS)),
         (int64_t[10]){2, 3, 0, 0, 0, 3, 1}, 80);
  set(impl, F_IMPL_STORAGE, *storage);
  set(impl, F_IMPL_RANK, 2);
  set(impl, F_IMPL_NUMEL, 6);
  set(impl, F_IMPL_CONTIGUOUS, 1);
  set(impl, F_IMPL_DTYPE, value_of(T_SCALAR_TYPE, "Float"));
  set(impl, F_IMPL_HAS_DEVICE, 1);
  set(impl, F_IMPL_DEVICE, 0xff00);
  set(impl, F_IMPL_KEYS, 1 | key("Dense") | key("AutocastCPU"));
  return impl;
}

static const char *shown(uint64_t impl) {
  next_request();
  struct item item = item_read(test_program, torch_item_impl, value_untyped(test_program, impl));
  struct text text = text_create(request->arena);
  struct print_options options = default_options();
  full_render(request, &item, repr_render, NULL, &options, &text);
  ck_assert(request_ok(request));
  return text.data;
}

START_TEST(shifted_dispatch_keys_are_caught_in_every_table) {
  for (int table = 0; use_table(table); table++) {
    uint64_t storage, impl = make_tensor(&storage);
    ck_assert_str_eq(shown(impl), VALUES);
    set(impl, F_IMPL_KEYS, 1 | key("Dense") | key("AutocastCPU") << 1);
    assert_contains(shown(impl), "<invalid: dispatch keys");
    set(impl, F_IMPL_KEYS, 1 | key("Dense") | key("AutocastCPU") >> 1);
    assert_contains(shown(impl), "<invalid: dispatch keys");
  }
}
END_TEST

START_TEST(a_storage_on_a_device_is_not_read_for_a_cpu_tensor) {
  use_table(0);
  uint64_t storage, impl = make_tensor(&storage);
  set(storage, F_STORAGE_DEVICE, value_of(T_DEVICE_TYPE, "CUDA"));
  assert_contains(shown(impl), "\n<on device>");
}
END_TEST

START_TEST(a_tensor_whose_storage_is_freed_is_invalid) {
  use_table(0);
  uint64_t storage, impl = make_tensor(&storage);
  set(storage, F_REFCOUNT, 0);
  assert_contains(shown(impl), "<invalid: the storage at");
}
END_TEST

static void overwrite_each_word(uint64_t impl, uint64_t object, uint64_t size) {
  const uint64_t junk[] = {
      UINT64_MAX, INT64_MAX, UINT64_C(1) << 63, UINT64_C(1) << 40, 0xa5a5a5a5a5a5a5a5, 65, 7};
  for (uint64_t *word = fake_at(object); word < (uint64_t *)fake_at(object + size); word++) {
    uint64_t original = *word;
    for (size_t i = 0; i < COUNT_OF(junk); i++) {
      *word = junk[i];
      fake.bytes_read = 0;
      const char *text = shown(impl);
      ck_assert_msg(strcmp(text, VALUES) == 0 || (strchr(text, '<') && !strstr(text, "tensor(")),
                    "word %td set to %#lx gives %s", word - (uint64_t *)fake_at(object), junk[i],
                    text);
      ck_assert_uint_le(fake.bytes_read, 1 << 14);
    }
    *word = original;
  }
}

START_TEST(junk_in_any_word_gives_the_values_or_a_reason) {
  for (int table = 0; use_table(table); table++) {
    uint64_t storage, impl = make_tensor(&storage);
    overwrite_each_word(impl, impl, torch_size_of(test_program, T_IMPL));
    overwrite_each_word(impl, storage, torch_size_of(test_program, T_STORAGE));
  }
}
END_TEST

void add_torch_tests(TCase *tests) {
  tcase_add_test(tests, shifted_dispatch_keys_are_caught_in_every_table);
  tcase_add_test(tests, a_storage_on_a_device_is_not_read_for_a_cpu_tensor);
  tcase_add_test(tests, a_tensor_whose_storage_is_freed_is_invalid);
  tcase_add_test(tests, junk_in_any_word_gives_the_values_or_a_reason);
}
